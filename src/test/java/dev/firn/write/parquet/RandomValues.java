package dev.firn.write.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Makes the values of Iceberg's generic records. Each column gets a pattern of nulls and of
 * repetition, since those decide how its pages are encoded.
 */
record RandomValues(Random random, int rows) {
  /**
   * Characters of each length in UTF-8, and those after which an upper bound cannot simply take the
   * next: the last before the surrogates, the last of the basic plane, and the last of all.
   */
  private static final List<Integer> CHARACTERS =
      List.of(0, 0x20, 0x61, 0x7a, 0x7f, 0xe9, 0x7ff, 0x4e2d, 0xd7ff, 0xffff, 0x1f600, 0x10ffff);

  /** The lengths at which manifests, column indexes and Parquet's statistics cut a value. */
  private static final List<Integer> CUTS = List.of(1, 2, 4, 16, 16, 16, 64, 256);

  private static final List<Double> DOUBLES =
      List.of(
          Double.NaN,
          0.0,
          -0.0,
          Double.POSITIVE_INFINITY,
          Double.NEGATIVE_INFINITY,
          Double.MIN_VALUE,
          -Double.MAX_VALUE);

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns a function from a row's number to a value of the field. */
  IntFunction<Object> of(NestedField field) {
    IntFunction<Object> values = of(field.type());
    IntPredicate isNull =
        switch (field.isRequired() ? 0 : random.nextInt(12)) {
          case 0, 1, 2, 3 -> row -> false;
          case 4 -> row -> true;
          case 5, 6 -> row -> row < rows / 2;
          case 7 -> row -> row > rows / 3;
          case 8 -> row -> random.nextInt(20) > 0;
          default -> row -> random.nextInt(8) == 0;
        };
    return row -> isNull.test(row) ? null : values.apply(row);
  }

  private IntFunction<Object> of(Type type) {
    if (type.isPrimitiveType()) {
      return primitives(type);
    }
    List<IntFunction<Object>> fields = type.asNestedType().fields().stream().map(this::of).toList();
    return row ->
        switch (type.typeId()) {
          case STRUCT -> record(type.asStructType(), fields, row);
          case LIST ->
              Stream.generate(() -> fields.get(0).apply(row)).limit(random.nextInt(4)).toList();
          default -> {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (int left = random.nextInt(4); left > 0; left--) {
              map.put(fields.get(0).apply(row), fields.get(1).apply(row));
            }
            yield map;
          }
        };
  }

  static Record record(StructType type, List<IntFunction<Object>> fields, int row) {
    Record record = GenericRecord.create(type);
    for (int i = 0; i < fields.size(); i++) {
      record.set(i, fields.get(i).apply(row));
    }
    return record;
  }

  @SuppressWarnings("unchecked") // All primitive values are comparable.
  private IntFunction<Object> primitives(Type type) {
    int distinct = pick(rows > 6_000 ? List.of(2, 300, 6_000) : List.of(1, 2, 9, 300, rows));
    int style = random.nextInt(4);
    List<Object> pool =
        new ArrayList<>(Stream.generate(() -> value(type, style)).limit(distinct).toList());
    pool.sort(Comparator.comparing(value -> (Comparable<Object>) value));
    IntUnaryOperator index =
        switch (random.nextInt(5)) {
          // Rising values give each page and each row group a range of its own.
          case 0, 1 -> row -> (int) ((long) row * distinct / rows);
          // The dictionary overflows after some pages have used it.
          case 2, 3 -> row -> random.nextInt(row < rows / 2 ? Math.min(3, distinct) : distinct);
          default -> row -> random.nextInt(distinct);
        };
    return row -> pool.get(index.applyAsInt(row));
  }

  /** Returns a value. Those of style 0 are all ordinary, so that no extreme hides their bounds. */
  Object value(Type type, int style) {
    boolean odd = style > 0 && random.nextInt(4) < style;
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER ->
          odd ? pick(List.of(Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE)) : (int) whole(31);
      case LONG -> odd ? pick(List.of(Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE)) : whole(63);
      case FLOAT -> odd ? pick(DOUBLES).floatValue() : whole(31) / 7f;
      case DOUBLE -> odd ? pick(DOUBLES) : whole(63) / 7d;
      case DECIMAL -> decimal((DecimalType) type, odd);
      case DATE -> LocalDate.ofEpochDay(odd ? pick(List.of(-365, -31, -1, 0, 31)) : whole(19));
      case TIMESTAMP ->
          ((TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros(micros(odd))
              : DateTimeUtil.timestampFromMicros(micros(odd));
      case STRING -> string(odd);
      case BINARY -> binary(odd);
      default -> throw new IllegalArgumentException(type.toString());
    };
  }

  private long whole(int mostBits) {
    return random.nextLong() >> (Long.SIZE - 1 - random.nextInt(mostBits + 1));
  }

  private BigDecimal decimal(DecimalType type, boolean odd) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger size =
        odd
            ? pick(
                List.of(
                    limit.subtract(BigInteger.ONE), BigInteger.ZERO, BigInteger.ONE.shiftLeft(63)))
            : new BigInteger(1 + random.nextInt(limit.bitLength()), random);
    BigDecimal value = new BigDecimal(size.mod(limit), type.scale());
    return random.nextBoolean() ? value : value.negate();
  }

  /** Returns a time. An odd one is near the start of an hour, a day, a month or a year. */
  private long micros(boolean odd) {
    return odd
        ? TimeUnit.HOURS.toMicros(pick(List.of(-365 * 24, -31 * 24, -24, -1, 0, 1, 24, 365 * 24)))
            + pick(List.of(-1_000_000, -1, 0, 1, 999_999, 1_000_000))
        : whole(55);
  }

  private int length(boolean odd) {
    return odd ? pick(CUTS) + random.nextInt(-1, 3) : random.nextInt(24);
  }

  /** Returns a string. An odd one mostly repeats a character, so that many share their start. */
  private String string(boolean odd) {
    StringBuilder text = new StringBuilder();
    int usual = pick(CHARACTERS);
    for (int left = length(odd); left > 0; left--) {
      text.appendCodePoint(
          odd ? (left > 3 ? usual : pick(CHARACTERS)) : random.nextInt('a', 'z' + 1));
    }
    return text.toString();
  }

  private ByteBuffer binary(boolean odd) {
    byte[] bytes = new byte[length(odd)];
    random.nextBytes(bytes);
    byte usual = (byte) (int) pick(List.of(0, 0x7f, 0x80, 0xff));
    for (int i = 0; odd && i < bytes.length - 2; i++) {
      bytes[i] = usual;
    }
    return ByteBuffer.wrap(bytes);
  }
}
