package dev.firn.write.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes, with Parquet's little-endian numbers. */
final class ByteSink {
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int LARGEST_SPARE = 1 << 20;

  private byte[] bytes = new byte[0];
  private int size;

  /** Returns the array, which is replaced when it grows. */
  byte[] bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  /**
   * Adds bytes that the caller then sets in {@link #bytes}, and returns the offset of the first.
   */
  int extend(int length) {
    if (length > bytes.length - size) {
      bytes =
          Arrays.copyOf(
              bytes, Math.addExact(Math.addExact(size, length), Math.min(size, LARGEST_SPARE)));
    }
    size += length;
    return size - length;
  }

  void putByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  void putVarInt(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      putByte(rest | 0x80);
    }
    putByte(rest);
  }

  /**
   * Adds a value in the PLAIN encoding of binary, and returns the offset at which its bytes start.
   */
  int putWithLength(byte[] value, int start, int length) {
    int at = extend(Integer.BYTES + length);
    INTS.set(bytes, at, length);
    System.arraycopy(value, start, bytes, at + Integer.BYTES, length);
    return at + Integer.BYTES;
  }

  void put(byte[] value, int start, int length) {
    int at = extend(length);
    System.arraycopy(value, start, bytes, at, length);
  }

  /** Empties the array. One that an unusually large value has grown is let go. */
  void clear() {
    size = 0;
    if (bytes.length > 4 * LARGEST_SPARE) {
      bytes = new byte[0];
    }
  }
}
