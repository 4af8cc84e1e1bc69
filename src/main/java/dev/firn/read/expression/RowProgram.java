package dev.firn.read.expression;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * The compiled form of a stream's {@code computed}, {@code where} and {@code delete_when}
 * expressions, which the driver sends to the tasks.
 *
 * @param filter computes the {@code where} condition as a single boolean column; null if the stream
 *     has no such condition
 * @param columns computes {@code computedColumns}
 * @param computedColumns the table's columns that are not simply read from the files
 */
public record RowProgram(
    @Nullable CatalystProjections filter,
    CatalystProjections columns,
    List<NestedField> computedColumns)
    implements Serializable {
  /**
   * Returns a function, for use by one task, that gives the computed columns for a row of a file.
   * The function returns null for a row that is filtered out, and does not compute that row's
   * columns.
   */
  public Function<InternalRow, @Nullable InternalRow> start() {
    UnaryOperator<InternalRow> compute = columns.start();
    if (filter == null) {
      return row -> compute.apply(row);
    }
    UnaryOperator<InternalRow> decide = filter.start();
    return row -> {
      InternalRow condition = decide.apply(row);
      return !condition.isNullAt(0) && condition.getBoolean(0) ? compute.apply(row) : null;
    };
  }
}
