package dev.firn.write.parquet;

import dev.firn.vector.BytesVector;
import dev.firn.vector.ValueVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Encodes the strings or binary values of a {@link BytesVector}. */
final class BinaryEncoder implements ValueEncoder {
  /**
   * Parquet's statistics get at most this many characters or bytes of a value, so that they stay
   * small.
   */
  private static final int LONGEST_STATISTIC = 256;

  /** The most bytes by which a page may grow when its indexes are turned into plain values. */
  private static final int LARGEST_EXPANSION = 4 << 20;

  private final int dictionaryBytes;

  /** Null once the dictionary has been given up. */
  private @Nullable BinaryDictionary dictionary = new BinaryDictionary();

  /** The entries that earlier pages use, which outlive {@code dictionary}. */
  private ByteSink usedEntries = new ByteSink();

  private int usedEntryCount;
  private int[] indexes = {};
  private int count;

  /** Whether the dictionary is full, but this page repeats long values and cannot do without it. */
  private boolean mustEndPage;

  private final ByteSink plain = new ByteSink();

  /**
   * The offsets and lengths of the page's least and greatest values. The offsets are -1 in an empty
   * page.
   */
  private int leastStart = -1;

  private int leastLength;
  private int greatestStart = -1;
  private int greatestLength;

  BinaryEncoder(int dictionaryBytes) {
    this.dictionaryBytes = dictionaryBytes;
  }

  @Override
  public void add(ValueVector vector, int[] rows, int added) {
    BytesVector values = (BytesVector) vector;
    if (dictionary != null) {
      addIndexes(dictionary, values, rows, added);
      return;
    }
    for (int i = 0; i < added; i++) {
      addPlain(values.bytes(), values.start(rows[i]), values.length(rows[i]));
    }
  }

  private void addIndexes(BinaryDictionary entries, BytesVector values, int[] rows, int added) {
    if (count + added + RunLengths.GROUP > indexes.length) {
      indexes = Arrays.copyOf(indexes, count + added + RunLengths.GROUP + count / 2);
    }
    int start = -1;
    int length = 0;
    int index = 0;
    for (int i = 0; i < added; i++) {
      if (values.start(rows[i]) != start || values.length(rows[i]) != length) {
        start = values.start(rows[i]);
        length = values.length(rows[i]);
        index = entries.indexOf(values.bytes(), start, length);
      }
      indexes[count + i] = index;
    }
    count += added;
    if (entries.plain().size() > dictionaryBytes && !mustEndPage) {
      mustEndPage = plainBytes(entries) - entries.plain().size() > LARGEST_EXPANSION;
      if (!mustEndPage) {
        giveUp(entries);
      }
    }
  }

  private void addPlain(byte[] bytes, int start, int length) {
    int at = plain.putWithLength(bytes, start, length);
    widenBounds(plain.bytes(), at, length);
  }

  private void widenBounds(byte[] bytes, int start, int length) {
    if (leastStart < 0) {
      leastStart = start;
      leastLength = length;
      greatestStart = start;
      greatestLength = length;
    } else if (compare(bytes, start, length, greatestStart, greatestLength) > 0) {
      greatestStart = start;
      greatestLength = length;
    } else if (compare(bytes, start, length, leastStart, leastLength) < 0) {
      leastStart = start;
      leastLength = length;
    }
  }

  private static int compare(byte[] bytes, int start, int length, int otherStart, int otherLength) {
    return length > 0 && otherLength > 0 && bytes[start] != bytes[otherStart]
        ? Byte.compareUnsigned(bytes[start], bytes[otherStart])
        : Arrays.compareUnsigned(
            bytes, start, start + length, bytes, otherStart, otherStart + otherLength);
  }

  /**
   * Turns the current page's indexes into plain values, and keeps only the entries that earlier
   * pages use.
   */
  private void giveUp(BinaryDictionary entries) {
    dictionary = null;
    for (int i = 0; i < count; i++) {
      addPlain(entries.plain().bytes(), entries.start(indexes[i]), entries.length(indexes[i]));
    }
    usedEntries = new ByteSink();
    usedEntries.put(entries.plain().bytes(), 0, entries.bytesOfFirst(usedEntryCount));
    indexes = new int[0];
    count = 0;
  }

  @Override
  public long pageBytes() {
    return mustEndPage
        ? ParquetProperties.DEFAULT_PAGE_SIZE
        : plain.size() + (long) count * Integer.BYTES;
  }

  @Override
  public long memory() {
    return plain.bytes().length
        + (long) Integer.BYTES * indexes.length
        + (dictionary == null ? usedEntries.size() : dictionary.memory());
  }

  @Override
  public boolean endPage(ByteSink page, Statistics<?> statistics, ColumnMetrics metrics) {
    mustEndPage = false;
    if (dictionary != null && count > 0 && usedEntryCount == 0 && !savesSpace(dictionary)) {
      giveUp(dictionary);
    }
    if (dictionary == null || count == 0) {
      addBounds(plain.bytes(), statistics, metrics);
      page.put(plain.bytes(), 0, plain.size());
      plain.clear();
      return false;
    }
    boolean[] seen = new boolean[dictionary.entries()];
    for (int i = 0; i < count; i++) {
      if (!seen[indexes[i]]) {
        seen[indexes[i]] = true;
        widenBounds(
            dictionary.plain().bytes(),
            dictionary.start(indexes[i]),
            dictionary.length(indexes[i]));
      }
    }
    addBounds(dictionary.plain().bytes(), statistics, metrics);
    DictionaryIndexes.write(indexes, count, dictionary.entries(), page);
    usedEntries = dictionary.plain();
    usedEntryCount = dictionary.entries();
    count = 0;
    return true;
  }

  private boolean savesSpace(BinaryDictionary entries) {
    return DictionaryIndexes.saveSpace(
        count, entries.entries(), entries.plain().size(), plainBytes(entries));
  }

  private long plainBytes(BinaryDictionary entries) {
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      bytes += Integer.BYTES + entries.length(indexes[i]);
    }
    return bytes;
  }

  private void addBounds(byte[] bytes, Statistics<?> statistics, ColumnMetrics metrics) {
    if (leastStart < 0) {
      return;
    }
    ByteBuffer least =
        ByteBuffer.wrap(Arrays.copyOfRange(bytes, leastStart, leastStart + leastLength));
    ByteBuffer greatest =
        ByteBuffer.wrap(Arrays.copyOfRange(bytes, greatestStart, greatestStart + greatestLength));
    metrics.addBound(least);
    metrics.addBound(greatest);
    statistics.updateStats(
        Binary.fromConstantByteBuffer(metrics.truncateLower(least, LONGEST_STATISTIC)));
    statistics.updateStats(
        Binary.fromConstantByteBuffer(
            Objects.requireNonNullElse(
                metrics.truncateUpper(greatest, LONGEST_STATISTIC), greatest)));
    leastStart = -1;
  }

  @Override
  public Dictionary dictionary(ByteSink buffer) {
    return new Dictionary(usedEntries, usedEntryCount);
  }
}
