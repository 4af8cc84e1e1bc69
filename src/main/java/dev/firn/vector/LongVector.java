package dev.firn.vector;

import java.util.Arrays;
import org.apache.iceberg.types.Type;

/**
 * A vector of values of up to 64 bits. A boolean is stored as 0 or 1, a date as days, a timestamp
 * as microseconds, and a float or a double as its bits.
 */
public sealed class LongVector extends ValueVector permits DecimalVector {
  long[] values;

  LongVector(Type.TypeID typeId, int capacity) {
    super(typeId, capacity);
    this.values = new long[capacity];
  }

  public final long getLong(int row) {
    return values[row];
  }

  public final void putLong(int row, long value) {
    values[row] = value;
    present[row] = true;
  }

  @Override
  public void put(int row, Object value) {
    putLong(
        row,
        switch (typeId()) {
          case BOOLEAN -> (Boolean) value ? 1 : 0;
          case FLOAT -> Float.floatToIntBits((Float) value);
          case DOUBLE -> Double.doubleToLongBits((Double) value);
          case INTEGER, DATE -> (long) (Integer) value;
          default -> (Long) value;
        });
  }

  @Override
  public Object get(int row) {
    return boxed(typeId(), values[row]);
  }

  /** Returns the object for a value that is stored in this way. The type must not be decimal. */
  public static Object boxed(Type.TypeID type, long value) {
    return switch (type) {
      case BOOLEAN -> value != 0;
      case FLOAT -> Float.intBitsToFloat((int) value);
      case DOUBLE -> Double.longBitsToDouble(value);
      case INTEGER, DATE -> (int) value;
      default -> value;
    };
  }

  @Override
  void repeatFirst() {
    Arrays.fill(present, true);
    Arrays.fill(values, values[0]);
  }

  @Override
  void grow(int capacity) {
    super.grow(capacity);
    values = Arrays.copyOf(values, capacity);
  }
}
