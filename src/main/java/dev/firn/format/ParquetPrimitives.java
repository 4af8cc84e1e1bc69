package dev.firn.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.firn.schema.Fault;
import dev.firn.schema.StoredTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** Maps each of Parquet's plain types to an Iceberg type that holds all its values. */
final class ParquetPrimitives {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long MICROS_PER_DAY = Duration.ofDays(1).toNanos() / 1000;

  /** Before this day, Spark 2's calendar and zone rules give other dates than today's. */
  private static final long FIRST_SAFE_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

  private final Consumer<String> notes;
  private final boolean oldCalendar;

  ParquetPrimitives(FileMetaData footer, Consumer<String> notes) {
    this.notes = notes;
    Map<String, String> keys = footer.getKeyValueMetaData();
    this.oldCalendar =
        keys.containsKey("org.apache.spark.legacyDateTime")
            || keys.containsKey("org.apache.spark.legacyINT96")
            || keys.getOrDefault("org.apache.spark.version", "").startsWith("2.");
  }

  // By name, since older Parquet libraries lack the classes of newer annotations.
  private static String annotation(org.apache.parquet.schema.Type field) {
    return String.valueOf(field.getLogicalTypeAnnotation());
  }

  ParquetValue of(PrimitiveType field) {
    LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
    String name = field.getName();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(decimal);
    }
    if (logical instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && integer.getBitWidth() >= Integer.SIZE) {
      return integer.getBitWidth() == Integer.SIZE
          ? value(Types.LongType.get(), raw -> Integer.toUnsignedLong((Integer) raw))
          : value(DecimalType.of(20, 0), raw -> new BigDecimal(Long.toUnsignedString((Long) raw)));
    }
    if (logical instanceof DateLogicalTypeAnnotation) {
      return value(
          Types.DateType.get(),
          raw -> {
            requireModern((Integer) raw, name);
            return raw;
          });
    }
    if (logical instanceof TimestampLogicalTypeAnnotation time) {
      Type type = time.isAdjustedToUTC() ? TimestampType.withZone() : TimestampType.withoutZone();
      return value(type, raw -> modern(micros((Long) raw, time.getUnit(), name), name));
    }
    if (logical instanceof TimeLogicalTypeAnnotation time) {
      return value(
          Types.StringType.get(), raw -> timeOfDay(((Number) raw).longValue(), time.getUnit()));
    }
    return switch (annotation(field)) {
      case "UNKNOWN" ->
          value(
              Types.UnknownType.get(),
              raw -> {
                throw new IllegalStateException("the field " + name + " has a value but no type");
              });
      case "STRING", "ENUM", "JSON" ->
          value(Types.StringType.get(), raw -> text((Binary) raw, name));
      case "UUID" -> value(Types.StringType.get(), raw -> uuid(((Binary) raw).toByteBuffer()));
      case "FLOAT16" ->
          value(Types.FloatType.get(), raw -> halfFloat(littleEndian(raw).getShort()));
      default -> physical(field);
    };
  }

  private ParquetValue physical(PrimitiveType field) {
    return switch (field.getPrimitiveTypeName()) {
      case BOOLEAN -> value(Types.BooleanType.get(), raw -> raw);
      case INT32 -> value(Types.IntegerType.get(), raw -> raw);
      case INT64 -> value(Types.LongType.get(), raw -> raw);
      case FLOAT -> value(Types.FloatType.get(), raw -> raw);
      case DOUBLE -> value(Types.DoubleType.get(), raw -> raw);
      case INT96 ->
          value(TimestampType.withZone(), raw -> int96(littleEndian(raw), field.getName()));
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          value(Types.BinaryType.get(), raw -> ((Binary) raw).getBytes());
    };
  }

  private static ParquetValue decimal(DecimalLogicalTypeAnnotation decimal) {
    Function<Object, BigDecimal> read =
        raw ->
            raw instanceof Binary bytes
                ? new BigDecimal(new BigInteger(bytes.getBytes()), decimal.getScale())
                : BigDecimal.valueOf(((Number) raw).longValue(), decimal.getScale());
    if (decimal.getPrecision() > StoredTypes.MAX_PRECISION) {
      return value(Types.StringType.get(), raw -> read.apply(raw).toPlainString());
    }
    return value(
        DecimalType.of(decimal.getPrecision(), decimal.getScale()),
        raw -> {
          BigDecimal value = read.apply(raw);
          if (value.precision() > decimal.getPrecision()) {
            throw new ArithmeticException(value + " has more digits than its column declares");
          }
          return value;
        });
  }

  private long micros(long value, TimeUnit unit, String column) {
    if (unit == TimeUnit.NANOS && value % 1000 != 0) {
      notes.accept("times in column " + column + " were cut to microseconds");
    }
    return switch (unit) {
      case MILLIS -> Math.multiplyExact(value, 1000);
      case MICROS -> value;
      case NANOS -> Math.floorDiv(value, 1000);
    };
  }

  private long int96(ByteBuffer bytes, String column) {
    long microOfDay = micros(bytes.getLong(), TimeUnit.NANOS, column);
    return modern((bytes.getInt() - JULIAN_DAY_OF_1970) * MICROS_PER_DAY + microOfDay, column);
  }

  private long modern(long micros, String column) {
    requireModern(Math.floorDiv(micros, MICROS_PER_DAY), column);
    return micros;
  }

  private void requireModern(long day, String column) {
    if (oldCalendar && day < FIRST_SAFE_DAY) {
      throw new BadFile(
          new Fault(
              null,
              column,
              "A date before 1900 was written in Spark's old calendar and would shift. Write the file again with Spark 3 or later, in its CORRECTED rebase mode."));
    }
  }

  private static String timeOfDay(long value, TimeUnit unit) {
    long nanosPerUnit =
        switch (unit) {
          case MILLIS -> 1_000_000;
          case MICROS -> 1000;
          case NANOS -> 1;
        };
    return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(value * nanosPerUnit));
  }

  private static String text(Binary bytes, String column) {
    String text = bytes.toStringUsingUTF8();
    // A replacement character is either in the file or stands for bytes that are not UTF-8.
    if (text.indexOf('\ufffd') >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes.getBytes())) {
      throw new BadFile(
          new Fault(
              null,
              column,
              "A string is not valid UTF-8: %s. %s".formatted(Fault.quote(text), BadFile.MEND)));
    }
    return text;
  }

  private static String uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }

  private static float halfFloat(short bits) {
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (fraction + 1024), exponent - 25);
        };
    return bits < 0 ? -magnitude : magnitude;
  }

  private static ByteBuffer littleEndian(Object raw) {
    return ((Binary) raw).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ParquetValue value(Type type, UnaryOperator<Object> convert) {
    return new ParquetValue(type, out -> new Receiver(raw -> out.accept(convert.apply(raw))));
  }

  private static final class Receiver extends PrimitiveConverter {
    private final Consumer<Object> out;

    Receiver(Consumer<Object> out) {
      this.out = out;
    }

    @Override
    public void addBinary(Binary value) {
      out.accept(value);
    }

    @Override
    public void addBoolean(boolean value) {
      out.accept(value);
    }

    @Override
    public void addDouble(double value) {
      out.accept(value);
    }

    @Override
    public void addFloat(float value) {
      out.accept(value);
    }

    @Override
    public void addInt(int value) {
      out.accept(value);
    }

    @Override
    public void addLong(long value) {
      out.accept(value);
    }
  }
}
