package dev.firn.write.parquet;

import org.apache.parquet.bytes.BytesUtils;

/** The dictionary indexes of a page's values. */
final class DictionaryIndexes {
  private DictionaryIndexes() {}

  /** Appends the indexes to a page. The array must be longer than {@code count} by a group. */
  static void write(int[] indexes, int count, int entries, ByteSink page) {
    // Some readers refuse a width of zero.
    int bitWidth = Math.max(1, BytesUtils.getWidthFromMaxInt(entries - 1));
    page.putByte(bitWidth);
    RunLengths.encode(indexes, count, bitWidth, page);
  }

  /**
   * Returns whether a dictionary and a page of indexes into it are smaller than the plain values.
   */
  static boolean saveSpace(int count, int entries, long dictionaryBytes, long plainBytes) {
    return dictionaryBytes + (long) count * BytesUtils.getWidthFromMaxInt(entries - 1) / Byte.SIZE
        < plainBytes;
  }
}
