package dev.firn.read.expression;

import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * The compiled form of a stream's {@code computed}, {@code where}, {@code delete_when} and {@code
 * checks} expressions, which the driver sends to the tasks.
 *
 * @param filter computes the {@code where} condition as a single boolean column; null if the stream
 *     has no such condition
 * @param checks null if the stream has none
 * @param columns computes {@code computedColumns}
 * @param computedColumns the table's columns that are not simply read from the files
 */
public record RowProgram(
    @Nullable CatalystProjections filter,
    @Nullable CheckProgram checks,
    CatalystProjections columns,
    List<NestedField> computedColumns)
    implements Serializable {
  /**
   * One task's copy of the program, whose parts take a row of a file in this order.
   *
   * @param where returns whether the row meets the {@code where} condition
   * @param columns returns the computed columns
   */
  public record Functions(
      Predicate<InternalRow> where,
      @Nullable CheckCounter checks,
      UnaryOperator<InternalRow> columns) {}

  /** Generates the program's code. */
  public Functions start() {
    UnaryOperator<InternalRow> decide = filter == null ? null : filter.start();
    return new Functions(
        row -> decide == null || decide.apply(row).getBoolean(0),
        checks == null ? null : new CheckCounter(checks),
        computedColumns.isEmpty() ? row -> row : columns.start());
  }
}
