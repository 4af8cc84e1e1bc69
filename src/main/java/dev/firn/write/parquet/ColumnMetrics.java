package dev.firn.write.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest records about one primitive column of one data file: its size, counts and bounds.
 */
final class ColumnMetrics {
  private static final int LONGEST_CHARACTER = 4;

  private final int id;
  private final Type type;
  private final MetricsMode mode;
  private final boolean repeated;
  private final Comparator<Object> order;
  private long bytes;
  private long values;
  private long nulls;
  private long nans;
  private @Nullable Object least;
  private @Nullable Object greatest;

  /**
   * Starts the metrics of an empty column.
   *
   * @param repeated whether the column is inside a list or a map, where Iceberg records only its
   *     size
   */
  ColumnMetrics(int id, Type type, MetricsMode mode, boolean repeated) {
    this.id = id;
    this.type = type;
    this.mode = mode;
    this.repeated = repeated;
    // Strings are compared as UTF-8, which has the order of their code points.
    this.order = Comparators.forType(isString() ? Types.BinaryType.get() : type.asPrimitiveType());
  }

  private boolean isString() {
    return type.typeId() == Type.TypeID.STRING;
  }

  void addPage(long valueCount, long nullCount) {
    values += valueCount;
    nulls += nullCount;
  }

  void addBytes(long stored) {
    bytes += stored;
  }

  void addNans(long count) {
    nans += count;
  }

  /** Widens the bounds to a value. A string is passed as a buffer of its UTF-8. */
  void addBound(Object whole) {
    Object value = whole instanceof ByteBuffer buffer ? neededPart(buffer) : whole;
    if (least == null || order.compare(value, least) < 0) {
      least = value;
    }
    if (greatest == null || order.compare(value, greatest) > 0) {
      greatest = value;
    }
  }

  /**
   * Returns as much of a value as the manifest's bound depends on. Every open file keeps two bounds
   * for each column, and whole values of some megabytes would fill the heap.
   */
  private ByteBuffer neededPart(ByteBuffer value) {
    if (mode instanceof MetricsModes.Full && !repeated) {
      return value;
    }
    int characters = mode instanceof MetricsModes.Truncate truncate ? truncate.length() : 0;
    return ByteBuffer.wrap(ByteBuffers.toByteArray(startOf(value, characters)));
  }

  /** Returns the first characters of a string, or the first bytes of a binary value. */
  ByteBuffer truncateLower(ByteBuffer value, int length) {
    if (value.remaining() <= length) {
      return value;
    }
    return isString()
        ? toBuffer(UnicodeUtil.truncateStringMin(decode(startOf(value, length)), length))
        : ByteBuffers.copy(BinaryUtil.truncateBinaryMin(value, length));
  }

  /**
   * Returns a value of at most this length that is no less than {@code value}, or null if there is
   * none.
   */
  @Nullable ByteBuffer truncateUpper(ByteBuffer value, int length) {
    if (value.remaining() <= length) {
      return value;
    }
    if (!isString()) {
      return BinaryUtil.truncateBinaryMax(value, length);
    }
    String bound = UnicodeUtil.truncateStringMax(decode(startOf(value, length)), length);
    return bound == null ? null : toBuffer(bound);
  }

  /**
   * Returns enough of a value to have more than {@code characters} whole characters, if it has as
   * many.
   */
  private static ByteBuffer startOf(ByteBuffer text, int characters) {
    ByteBuffer start = text.duplicate();
    start.limit(
        (int) Math.min(text.limit(), text.position() + LONGEST_CHARACTER * (characters + 1L)));
    return start;
  }

  private static String decode(ByteBuffer text) {
    return UTF_8.decode(text.duplicate()).toString();
  }

  private static ByteBuffer toBuffer(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  /** Returns the metrics of a data file, as far as the table's metrics modes ask for them. */
  static Metrics of(long rows, List<ColumnMetrics> columns) {
    Metrics all =
        new Metrics(
            rows,
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>());
    columns.stream()
        .filter(column -> !(column.mode instanceof MetricsModes.None))
        .forEach(column -> column.addTo(all));
    return all;
  }

  private void addTo(Metrics all) {
    all.columnSizes().put(id, bytes);
    if (repeated) {
      return;
    }
    all.valueCounts().put(id, values);
    all.nullValueCounts().put(id, nulls);
    if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
      all.nanValueCounts().put(id, nans);
    }
    if (mode instanceof MetricsModes.Counts || least == null || greatest == null) {
      return;
    }
    if (!(least instanceof ByteBuffer lower && greatest instanceof ByteBuffer upper)) {
      all.lowerBounds().put(id, Conversions.toByteBuffer(type, least));
      all.upperBounds().put(id, Conversions.toByteBuffer(type, greatest));
      return;
    }
    int length =
        mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
    all.lowerBounds().put(id, readable(truncateLower(lower, length)));
    Optional.ofNullable(truncateUpper(upper, length))
        .ifPresent(bound -> all.upperBounds().put(id, readable(bound)));
  }

  /**
   * Replaces the bytes of a string that are not UTF-8, as Iceberg's writer does. Iceberg could not
   * plan a filter on the column otherwise.
   */
  private ByteBuffer readable(ByteBuffer bound) {
    return isString() ? toBuffer(decode(bound)) : bound;
  }
}
