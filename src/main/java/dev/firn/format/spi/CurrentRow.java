package dev.firn.format.spi;

import static java.util.Objects.requireNonNull;

import dev.firn.schema.infer.ColumnValues;
import dev.firn.schema.rules.HoldReason;
import dev.firn.vector.RowBatch;
import java.util.Arrays;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The row that a {@link RecordBuilder} and its columns are building. Plain values go straight into
 * the vectors of a batch, if there is one, and all others into {@link #values}.
 */
final class CurrentRow {
  /** The values that are not in the batch, by their position in the table. */
  final @Nullable Object[] values;

  final JsonObject rescued = new JsonObject(new LinkedHashMap<>());
  @Nullable HoldReason whyRescued;
  @Nullable RowBatch batch;

  /** The row's position in the batch. */
  int position;

  long line = 1;

  /** Whether every value of the file so far fits the table's current schema. */
  boolean allValuesFit = true;

  /**
   * Whether two of the file's columns load into one of the table's, so that their values must be
   * compared.
   */
  boolean hasSharedColumns;

  CurrentRow(int columns) {
    this.values = new Object[columns];
  }

  void start(long startLine) {
    line = startLine;
    Arrays.fill(values, null);
    if (batch != null) {
      batch.startRow();
      position = batch.size();
    }
    if (whyRescued != null) {
      rescued.members().clear();
      whyRescued = null;
    }
  }

  boolean has(int column) {
    return values[column] != null || (batch != null && !batch.vector(column).isNull(position));
  }

  @Nullable Object get(int column) {
    return values[column] == null && has(column)
        ? requireNonNull(batch).vector(column).get(position)
        : values[column];
  }

  void rescue(String column, ColumnValues.@Nullable Rescued value) {
    if (value != null) {
      rescued.add(column, value.json());
      whyRescued = whyRescued == null ? value.first() : whyRescued;
    }
  }
}
