package dev.firn.vector;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.types.Type;

/**
 * Some rows, stored as a vector for each column. Rows are added one at a time: {@link #startRow}
 * makes the row at {@link #size} null, the caller sets its values in the vectors, and {@link
 * #keepRow} counts it. A row that is not kept is overwritten by the next.
 */
public final class RowBatch {
  public static final int MAX_ROWS = 2048;
  private static final int MIN_ROWS = 16;

  /** A batch has about this many values at most, so that it stays in the processor's cache. */
  private static final int MAX_VALUES = 32 << 10;

  private static final long MAX_VARIABLE_BYTES = 1 << 20;

  private final ValueVector[] vectors;
  private final int capacity;

  /** The vectors that are not {@link #setConstant constant}. */
  private ValueVector[] varying;

  /** Those of the varying vectors whose values can be of any size. */
  private ValueVector[] unbounded = {};

  private int size;
  private boolean rowStarted;

  /**
   * Creates an empty batch.
   *
   * @param variants turns a variant's JSON text into its two binary fields, the value and the
   *     metadata
   */
  public static RowBatch of(List<Type> types, Function<String, Object[]> variants) {
    int columns = types.stream().mapToInt(RowBatch::leaves).sum();
    int capacity = Math.max(MIN_ROWS, Math.min(MAX_ROWS, MAX_VALUES / Math.max(1, columns)));
    return new RowBatch(
        types.stream()
            .map(type -> ValueVector.of(type, capacity, variants))
            .toArray(ValueVector[]::new),
        capacity);
  }

  private static int leaves(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().mapToInt(field -> leaves(field.type())).sum()
        : 1;
  }

  private RowBatch(ValueVector[] vectors, int capacity) {
    this.vectors = vectors;
    this.capacity = capacity;
    this.varying = vectors;
    findUnbounded();
  }

  private void findUnbounded() {
    unbounded =
        Stream.of(varying)
            .filter(vector -> !(vector instanceof LongVector))
            .toArray(ValueVector[]::new);
  }

  public ValueVector vector(int column) {
    return vectors[column];
  }

  /**
   * Returns the number of rows that were kept, which is also the position of the row being added.
   */
  public int size() {
    return size;
  }

  public int capacity() {
    return capacity;
  }

  /** Gives a column the same value in every row from now on. The batch must be empty. */
  public void setConstant(int column, Object value) {
    ValueVector vector = vectors[column];
    if (ArrayUtils.contains(varying, vector)) {
      varying = ArrayUtils.removeElement(varying, vector);
      findUnbounded();
    }
    vector.reset();
    vector.put(0, value);
    vector.repeatFirst();
  }

  public void startRow() {
    if (rowStarted) {
      for (ValueVector vector : varying) {
        vector.clear(size, size + 1);
      }
    }
    rowStarted = true;
  }

  public void keepRow() {
    size++;
    rowStarted = false;
  }

  /**
   * Returns the bytes of text, binary and list items in the batch, even in rows that were not kept.
   */
  public long variableBytes() {
    long bytes = 0;
    for (ValueVector vector : unbounded) {
      bytes += vector.variableBytes();
    }
    return bytes;
  }

  public boolean isFull() {
    return size == capacity || variableBytes() > MAX_VARIABLE_BYTES;
  }

  /** Removes all rows. */
  public void reset() {
    for (ValueVector vector : varying) {
      vector.reset();
    }
    size = 0;
    rowStarted = false;
  }
}
