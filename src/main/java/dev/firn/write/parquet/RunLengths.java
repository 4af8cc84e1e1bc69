package dev.firn.write.parquet;

import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Writes Parquet's hybrid of run-length encoding and bit packing, for levels and dictionary
 * indexes. The library's encoder takes one value at a time, whereas this one takes a page of them,
 * and so is about six times as fast.
 */
final class RunLengths {
  /** Bit packing works on groups of this many values. */
  static final int GROUP = 8;

  /** The most groups under one header, as parquet-java writes them. */
  private static final int MAX_GROUPS = 63;

  private RunLengths() {}

  /**
   * Encodes the first {@code count} values. The array must have room for a further {@link #GROUP}
   * values, which pad the last group.
   */
  static void encode(int[] values, int count, int bitWidth, ByteSink out) {
    Arrays.fill(values, count, count + GROUP, 0);
    int unwritten = 0;
    int at = 0;
    while (at < count) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at >= GROUP) {
        pack(values, unwritten, at, bitWidth, out);
        run(values[at], end - at, bitWidth, out);
        unwritten = end;
        at = end;
      } else {
        at += GROUP;
      }
    }
    pack(values, unwritten, at, bitWidth, out);
  }

  static void run(int value, int length, int bitWidth, ByteSink out) {
    out.putVarInt(length << 1);
    for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
      out.putByte(value >>> shift);
    }
  }

  @SuppressWarnings("deprecation") // The replacement is for unpacking only.
  private static void pack(int[] values, int from, int to, int bitWidth, ByteSink out) {
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
    for (int at = from; at < to; ) {
      int groups = Math.min(MAX_GROUPS, (to - at) / GROUP);
      out.putVarInt(groups << 1 | 1);
      int offset = out.extend(groups * bitWidth);
      for (int group = 0; group < groups; group++, at += GROUP) {
        packer.pack8Values(values, at, out.bytes(), offset + group * bitWidth);
      }
    }
  }
}
