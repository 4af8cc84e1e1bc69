package dev.firn.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.iceberg.types.Type;

/**
 * A vector of strings in UTF-8, or of binary values, which all lie in one array. Rows with the same
 * value may share its bytes. The writer then encodes the value only once.
 */
public final class BytesVector extends ValueVector {
  private static final int LARGEST_GROWTH = 8 << 20;

  /**
   * A larger array is given up after a batch that used less than a quarter of it. Otherwise every
   * column of a wide table would keep an array for the longest values that it has ever had.
   */
  private static final int ALWAYS_KEPT = 16 << 10;

  /** Shared bytes count once towards a batch's size, but a plain page has them for every row. */
  private static final int LONGEST_SHARED = 1 << 10;

  private byte[] bytes = new byte[0];
  private int used;
  private int generation;
  private int[] starts;
  private int[] lengths;

  BytesVector(Type.TypeID typeId, int capacity) {
    super(typeId, capacity);
    this.starts = new int[capacity];
    this.lengths = new int[capacity];
  }

  /** Returns the array in which the values lie. Adding a value may replace the array. */
  public byte[] bytes() {
    return bytes;
  }

  /** Returns a number that changes whenever bytes that were in use may be overwritten. */
  public int generation() {
    return generation;
  }

  public int start(int row) {
    return starts[row];
  }

  public int length(int row) {
    return lengths[row];
  }

  /** Makes room for a value, and returns the offset at which to write it. */
  private int reserve(int length) {
    if (length > bytes.length - used) {
      bytes =
          Arrays.copyOf(
              bytes, Math.addExact(Math.addExact(used, length), Math.min(used, LARGEST_GROWTH)));
    }
    return used;
  }

  private void putReserved(int row, int length) {
    point(row, used, length);
    used += length;
  }

  /** Acts like {@link #putBytes}, but shares the bytes of the row before if they are equal. */
  public void putBytesOrRepeat(int row, byte[] value, int start, int length) {
    if (row > 0
        && length <= LONGEST_SHARED
        && present[row - 1]
        && lengths[row - 1] == length
        && Arrays.equals(
            bytes, starts[row - 1], starts[row - 1] + length, value, start, start + length)) {
      point(row, starts[row - 1], length);
    } else {
      putBytes(row, value, start, length);
    }
  }

  private void point(int row, int start, int length) {
    starts[row] = start;
    lengths[row] = length;
    present[row] = true;
  }

  public void putBytes(int row, byte[] value, int start, int length) {
    int at = reserve(length);
    System.arraycopy(value, start, bytes, at, length);
    putReserved(row, length);
  }

  public void putChars(int row, char[] text, int start, int length) {
    int at = reserve(length);
    byte[] target = bytes;
    int allBits = 0;
    for (int i = 0; i < length; i++) {
      char c = text[start + i];
      allBits |= c;
      target[at + i] = (byte) c;
    }
    if (allBits <= Byte.MAX_VALUE) {
      putReserved(row, length);
    } else {
      put(row, new String(text, start, length));
    }
  }

  @Override
  public void put(int row, Object value) {
    byte[] encoded = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
    putBytes(row, encoded, 0, encoded.length);
  }

  @Override
  public Object get(int row) {
    return typeId() == Type.TypeID.STRING || typeId() == Type.TypeID.UUID
        ? new String(bytes, starts[row], lengths[row], UTF_8)
        : Arrays.copyOfRange(bytes, starts[row], starts[row] + lengths[row]);
  }

  @Override
  void repeatFirst() {
    Arrays.fill(present, true);
    Arrays.fill(starts, starts[0]);
    Arrays.fill(lengths, lengths[0]);
  }

  @Override
  void reset() {
    super.reset();
    if (bytes.length > LARGEST_GROWTH || (bytes.length > ALWAYS_KEPT && used < bytes.length / 4)) {
      bytes = new byte[0];
    }
    used = 0;
    generation++;
  }

  @Override
  void grow(int capacity) {
    super.grow(capacity);
    starts = Arrays.copyOf(starts, capacity);
    lengths = Arrays.copyOf(lengths, capacity);
  }

  @Override
  long variableBytes() {
    return used;
  }
}
