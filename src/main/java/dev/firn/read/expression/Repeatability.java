package dev.firn.read.expression;

import dev.firn.schema.MetadataColumns;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.functions;

/** Finds the expressions whose result depends on more than the row of the file. */
final class Repeatability {
  /** The metadata columns that describe a load and not a file. */
  private static final Set<String> OF_THE_LOAD =
      Set.of(
          MetadataColumns.ID,
          MetadataColumns.OPERATION,
          MetadataColumns.BATCH,
          MetadataColumns.CDC_TIME);

  private Repeatability() {}

  /**
   * Returns the settings, such as {@code computed.token} or {@code where}, that use a random
   * function, the time, a metadata column of the load, or a computed column that does.
   *
   * @param rows has every column that the expressions use
   * @param references returns the names of the columns that an expression uses
   */
  static Set<String> find(
      ColumnProjection projection, Dataset<Row> rows, Function<String, Stream<String>> references) {
    Set<String> settings = new LinkedHashSet<>();
    projection.withExpressions(
        (setting, sql) -> {
          if (references
                  .apply(sql)
                  .map(ColumnNames::clean)
                  .anyMatch(
                      name -> OF_THE_LOAD.contains(name) || settings.contains("computed." + name))
              || varies(rows, sql)) {
            settings.add(setting);
          }
          return sql;
        });
    return settings;
  }

  private static boolean varies(Dataset<Row> rows, String sql) {
    return CatalystProjections.asList(
            rows.select(functions.expr(sql)).queryExecution().analyzed().expressions())
        .stream()
        .anyMatch(
            expression ->
                !expression.deterministic()
                    || expression.containsPattern(TreePattern.CURRENT_LIKE()));
  }
}
