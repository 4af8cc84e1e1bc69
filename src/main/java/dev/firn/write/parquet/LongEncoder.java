package dev.firn.write.parquet;

import dev.firn.vector.LongVector;
import dev.firn.vector.ValueVector;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Encodes the values of a {@link LongVector}: booleans, numbers, dates and timestamps. */
final class LongEncoder implements ValueEncoder {
  private static final long INFINITE_DOUBLE = Double.doubleToLongBits(Double.POSITIVE_INFINITY);
  private static final long INFINITE_FLOAT = Float.floatToIntBits(Float.POSITIVE_INFINITY);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int FIRST_SLOTS = 16;

  private final Type type;
  private final PrimitiveTypeName physical;
  private final int width;
  private final int maxEntries;
  private long[] values = {};
  private int count;
  private boolean usesDictionary;
  private long[] entries = new long[FIRST_SLOTS / 2];
  private int entryCount;

  /**
   * A hash table with linear probing, of one more than each entry's index. Zero is an empty slot.
   */
  private int[] slots = new int[FIRST_SLOTS];

  LongEncoder(Type type, PrimitiveTypeName physical, int dictionaryBytes) {
    this.type = type;
    this.physical = physical;
    this.width =
        physical == PrimitiveTypeName.INT64 || physical == PrimitiveTypeName.DOUBLE
            ? Long.BYTES
            : Integer.BYTES;
    this.maxEntries = dictionaryBytes / width;
    this.usesDictionary = physical != PrimitiveTypeName.BOOLEAN;
  }

  @Override
  public void add(ValueVector vector, int[] rows, int added) {
    if (count + added > values.length) {
      values = Arrays.copyOf(values, count + added + count / 2);
    }
    LongVector from = (LongVector) vector;
    for (int i = 0; i < added; i++) {
      values[count + i] = from.getLong(rows[i]);
    }
    count += added;
  }

  @Override
  public long pageBytes() {
    return (long) count * width;
  }

  @Override
  public long memory() {
    return (long) Long.BYTES * (values.length + entries.length)
        + (long) Integer.BYTES * slots.length;
  }

  @Override
  public boolean endPage(ByteSink page, Statistics<?> statistics, ColumnMetrics metrics) {
    if (count == 0) {
      return false;
    }
    addBounds(statistics, metrics);
    usesDictionary = usesDictionary && writeIndexes(page);
    if (!usesDictionary) {
      slots = new int[0];
      writePlain(values, count, page);
    }
    count = 0;
    return usesDictionary;
  }

  /**
   * Writes the page as dictionary indexes. Returns false, and writes nothing, to give the
   * dictionary up.
   */
  private boolean writeIndexes(ByteSink page) {
    int earlierEntries = entryCount;
    int[] indexes = new int[count + RunLengths.GROUP];
    for (int i = 0; i < count && entryCount <= maxEntries; i++) {
      indexes[i] = i > 0 && values[i] == values[i - 1] ? indexes[i - 1] : indexOf(values[i]);
    }
    if (entryCount > maxEntries
        || (earlierEntries == 0
            && !DictionaryIndexes.saveSpace(
                count, entryCount, (long) entryCount * width, pageBytes()))) {
      entryCount = earlierEntries;
      entries = Arrays.copyOf(entries, entryCount);
      return false;
    }
    DictionaryIndexes.write(indexes, count, entryCount, page);
    return true;
  }

  private int indexOf(long value) {
    int slot = slotOf(value);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    entries[entryCount++] = value;
    slots[slot] = entryCount;
    if (entryCount == entries.length) {
      entries = Arrays.copyOf(entries, 2 * entryCount);
      slots = new int[2 * slots.length];
      for (int i = 0; i < entryCount; i++) {
        slots[slotOf(entries[i])] = i + 1;
      }
    }
    return entryCount - 1;
  }

  /** Returns the slot that has this value, or else the empty slot where it belongs. */
  private int slotOf(long value) {
    int mask = slots.length - 1;
    int slot = (int) ((value * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(mask));
    while (slots[slot] != 0 && entries[slots[slot] - 1] != value) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void writePlain(long[] plain, int length, ByteSink out) {
    if (physical == PrimitiveTypeName.BOOLEAN) {
      for (int first = 0; first < length; first += Byte.SIZE) {
        int bits = 0;
        for (int i = first; i < Math.min(length, first + Byte.SIZE); i++) {
          bits |= (int) plain[i] << (i - first);
        }
        out.putByte(bits);
      }
      return;
    }
    int at = out.extend(length * width);
    ByteBuffer target =
        ByteBuffer.wrap(out.bytes(), at, length * width).order(ByteOrder.LITTLE_ENDIAN);
    if (width == Long.BYTES) {
      target.asLongBuffer().put(plain, 0, length);
    } else {
      for (int i = 0; i < length; i++) {
        target.putInt((int) plain[i]);
      }
    }
  }

  @Override
  public Dictionary dictionary(ByteSink buffer) {
    writePlain(entries, entryCount, buffer);
    return new Dictionary(buffer, entryCount);
  }

  private void addBounds(Statistics<?> statistics, ColumnMetrics metrics) {
    if (physical == PrimitiveTypeName.DOUBLE || physical == PrimitiveTypeName.FLOAT) {
      addFloatingPointBounds(statistics, metrics);
      return;
    }
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      if (values[i] < least) {
        least = values[i];
      }
      if (values[i] > greatest) {
        greatest = values[i];
      }
    }
    addBound(least, statistics, metrics);
    addBound(greatest, statistics, metrics);
  }

  /**
   * Orders the values as {@link Double#compare} does, with -0.0 before 0.0. Iceberg's bounds leave
   * NaN out. Parquet's statistics get it, which makes readers ignore them instead of skipping its
   * page.
   */
  private void addFloatingPointBounds(Statistics<?> statistics, ColumnMetrics metrics) {
    long magnitude = width == Long.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE;
    long infinity = width == Long.BYTES ? INFINITE_DOUBLE : INFINITE_FLOAT;
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    int nans = 0;
    for (int i = 0; i < count; i++) {
      long key = sortable(values[i], magnitude);
      if ((values[i] & magnitude) > infinity) {
        nans++;
        continue;
      }
      if (key < least) {
        least = key;
      }
      if (key > greatest) {
        greatest = key;
      }
    }
    if (nans < count) {
      addBound(sortable(least, magnitude), statistics, metrics);
      addBound(sortable(greatest, magnitude), statistics, metrics);
    }
    if (nans > 0) {
      metrics.addNans(nans);
      update(
          statistics,
          width == Long.BYTES
              ? Double.doubleToLongBits(Double.NaN)
              : Float.floatToIntBits(Float.NaN));
    }
  }

  /** Maps the bits of a floating-point number to a long of the same order, and back. */
  private static long sortable(long bits, long magnitude) {
    return bits ^ ((bits >> (Long.SIZE - 1)) & magnitude);
  }

  private void addBound(long value, Statistics<?> statistics, ColumnMetrics metrics) {
    update(statistics, value);
    metrics.addBound(
        type instanceof DecimalType decimal
            ? BigDecimal.valueOf(value, decimal.scale())
            : LongVector.boxed(type.typeId(), value));
  }

  private void update(Statistics<?> statistics, long value) {
    switch (physical) {
      case BOOLEAN -> statistics.updateStats(value != 0);
      case INT32 -> statistics.updateStats((int) value);
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) value));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(value));
      default -> statistics.updateStats(value);
    }
  }
}
