package dev.firn.read.expression;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The compiled form of a stream's {@code checks}.
 *
 * @param failures computes a boolean for each check, which is true if the row fails it
 */
public record CheckProgram(CatalystProjections failures, List<Check> checks)
    implements Serializable {
  /**
   * One check.
   *
   * @param values computes the text of each of the {@code columns} that the condition uses
   */
  record Check(String name, List<UsedColumn> columns, CatalystProjections values)
      implements Serializable {}

  /** A column or a nested field, named as in the condition. */
  record UsedColumn(String name, boolean isText) implements Serializable {}

  /**
   * Compiles the conditions, and throws if one cannot be used.
   *
   * @param rows has every column that the conditions use
   * @param isDelete is true for the rows that are not checked
   */
  static CheckProgram compile(Map<String, String> conditions, Dataset<Row> rows, Column isDelete) {
    List<Column> failures = new ArrayList<>();
    List<Check> checks = new ArrayList<>();
    conditions.forEach(
        (name, sql) -> {
          checks.add(RowExpressions.runForSetting("checks." + name, () -> check(name, sql, rows)));
          failures.add(
              functions.when(isDelete, false).otherwise(functions.expr(sql).eqNullSafe(false)));
        });
    return new CheckProgram(
        RowExpressions.runForSetting(
            "checks", () -> CatalystProjections.of(rows.select(failures.toArray(Column[]::new)))),
        checks);
  }

  private static Check check(String name, String sql, Dataset<Row> rows) {
    Dataset<Row> condition = rows.select(functions.expr(sql));
    // A retried task must find the failures that were counted.
    CatalystProjections.of(condition).requireDeterministic();
    DataType result = condition.schema().fields()[0].dataType();
    if (!result.equals(DataTypes.BooleanType) && !result.equals(DataTypes.NullType)) {
      throw new IllegalArgumentException(
          "Its result has the type %s, but a check must be true or false."
              .formatted(result.simpleString()));
    }
    List<UsedColumn> columns = new ArrayList<>();
    List<Column> texts = new ArrayList<>();
    for (List<String> path : ColumnReferences.paths(sql)) {
      Column column =
          functions.col(
              path.stream()
                  .map(part -> '`' + part.replace("`", "``") + '`')
                  .collect(Collectors.joining(".")));
      DataType type = rows.select(column).schema().fields()[0].dataType();
      columns.add(new UsedColumn(String.join(".", path), type.equals(DataTypes.StringType)));
      texts.add(
          type.equals(DataTypes.BinaryType)
              ? functions.hex(column)
              : column.cast(DataTypes.StringType));
    }
    return new Check(
        name, columns, CatalystProjections.of(rows.select(texts.toArray(Column[]::new))));
  }
}
