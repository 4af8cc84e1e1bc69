package dev.firn.write.parquet;

import dev.firn.vector.DecimalVector;
import dev.firn.vector.ValueVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;

/**
 * Encodes decimals of more than 18 digits, as big-endian numbers of a fixed length. They get no
 * dictionary, as in Iceberg's writer.
 */
final class WideDecimalEncoder implements ValueEncoder {
  private static final int HALF = Long.BYTES;

  private final int length;
  private final int scale;
  private final ByteSink plain = new ByteSink();
  private final ByteBuffer value = ByteBuffer.allocate(2 * HALF);
  private long leastUpper;
  private long leastLower;
  private long greatestUpper;
  private long greatestLower;

  WideDecimalEncoder(int length, int scale) {
    this.length = length;
    this.scale = scale;
  }

  @Override
  public void add(ValueVector vector, int[] rows, int count) {
    DecimalVector decimals = (DecimalVector) vector;
    for (int i = 0; i < count; i++) {
      long upper = decimals.upperHalf(rows[i]);
      long lower = decimals.getLong(rows[i]);
      if (plain.size() == 0 || isLess(upper, lower, leastUpper, leastLower)) {
        leastUpper = upper;
        leastLower = lower;
      }
      if (plain.size() == 0 || isLess(greatestUpper, greatestLower, upper, lower)) {
        greatestUpper = upper;
        greatestLower = lower;
      }
      plain.put(bigEndian(upper, lower), 2 * HALF - length, length);
    }
  }

  private static boolean isLess(long upper, long lower, long otherUpper, long otherLower) {
    return upper == otherUpper ? Long.compareUnsigned(lower, otherLower) < 0 : upper < otherUpper;
  }

  private byte[] bigEndian(long upper, long lower) {
    return value.putLong(0, upper).putLong(HALF, lower).array();
  }

  @Override
  public long pageBytes() {
    return plain.size();
  }

  @Override
  public long memory() {
    return plain.bytes().length;
  }

  @Override
  public boolean endPage(ByteSink page, Statistics<?> statistics, ColumnMetrics metrics) {
    if (plain.size() > 0) {
      addBound(leastUpper, leastLower, statistics, metrics);
      addBound(greatestUpper, greatestLower, statistics, metrics);
      page.put(plain.bytes(), 0, plain.size());
      plain.clear();
    }
    return false;
  }

  private void addBound(long upper, long lower, Statistics<?> statistics, ColumnMetrics metrics) {
    statistics.updateStats(
        Binary.fromConstantByteArray(
            Arrays.copyOfRange(bigEndian(upper, lower), 2 * HALF - length, 2 * HALF)));
    metrics.addBound(DecimalVector.decimal(upper, lower, scale));
  }

  @Override
  public Dictionary dictionary(ByteSink buffer) {
    return new Dictionary(buffer, 0);
  }
}
