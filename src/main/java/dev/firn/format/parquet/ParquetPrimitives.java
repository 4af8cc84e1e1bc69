package dev.firn.format.parquet;

import dev.firn.format.spi.Durations;
import dev.firn.format.spi.TableField;
import dev.firn.format.spi.TypedField;
import dev.firn.format.spi.TypedValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.IdentityHashMap;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Maps each primitive Parquet type to an Iceberg type that can store all its values, and builds the
 * reader for those values.
 */
final class ParquetPrimitives {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private final TypedValues values;
  private final IdentityHashMap<PrimitiveType, ChronoUnit> durationUnits;

  ParquetPrimitives(TypedValues values, IdentityHashMap<PrimitiveType, ChronoUnit> durationUnits) {
    this.durationUnits = durationUnits;
    this.values = values;
  }

  /**
   * Returns the name of the field's logical type, or "null" if it has none. Names are used because
   * older Parquet libraries have no classes for the newer logical types.
   */
  private static String annotation(org.apache.parquet.schema.Type field) {
    return String.valueOf(field.getLogicalTypeAnnotation());
  }

  /**
   * Returns the reader for a primitive field.
   *
   * @param into says what type the table already has for the field, which decides how durations and
   *     intervals are read
   * @param position the field's position in the file's schema, or {@link TypedValues#NESTED}
   */
  ParquetFieldReader of(PrimitiveType field, TableField into, int position) {
    LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
    String name = field.getName();
    Readers readers = new Readers(values, name, position);
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(field, decimal, readers);
    }
    if (logical instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && integer.getBitWidth() >= Integer.SIZE) {
      return integer.getBitWidth() == Integer.SIZE
          ? readers.numbers(Types.LongType.get(), raw -> Integer.toUnsignedLong((int) raw))
          : value(DecimalType.of(20, 0), raw -> new BigDecimal(Long.toUnsignedString((Long) raw)));
    }
    if (logical instanceof DateLogicalTypeAnnotation) {
      return readers.numbers(Types.DateType.get(), raw -> values.day(raw, name));
    }
    if (logical instanceof TimestampLogicalTypeAnnotation time) {
      Type type = time.isAdjustedToUTC() ? TimestampType.withZone() : TimestampType.withoutZone();
      long unit = nanos(time.getUnit());
      return readers.numbers(type, raw -> values.timestamp(raw, unit, name));
    }
    if (logical instanceof TimeLogicalTypeAnnotation time) {
      return value(
          Types.StringType.get(),
          raw -> Durations.timeOfDay(((Number) raw).longValue(), nanos(time.getUnit())));
    }
    ChronoUnit unit = durationUnits.get(field);
    if (unit != null && field.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT64) {
      return duration(unit, into);
    }
    return switch (annotation(field)) {
      case "INTERVAL" ->
          values.mayBeText(into)
              ? value(Types.StringType.get(), raw -> Durations.interval(bytes(raw)))
              : physical(field, readers);
      case "UNKNOWN" ->
          value(
              Types.UnknownType.get(),
              raw -> {
                throw new IllegalStateException("the field " + name + " has a value but no type");
              });
      case "STRING", "ENUM", "JSON" ->
          readers.of(Types.StringType.get(), ParquetReceivers.OfBytes::new);
      case "UUID" -> value(Types.StringType.get(), raw -> TypedValues.uuid(bytes(raw)));
      case "FLOAT16" ->
          value(Types.FloatType.get(), raw -> halfFloat(littleEndian(raw).getShort()));
      default -> physical(field, readers);
    };
  }

  /**
   * Returns the reader for an Arrow duration, which is normally loaded as text. If the column
   * cannot take text, the durations are loaded as plain numbers, but only if the job's {@code
   * types} setting has an entry for the column. Without such an entry, the file is held as soon as
   * a duration is read, because the column's existing numbers may be in another unit.
   */
  private ParquetFieldReader duration(ChronoUnit unit, TableField into) {
    if (values.mayBeText(into)) {
      return value(Types.StringType.get(), raw -> Durations.text(Duration.of((Long) raw, unit)));
    }
    String counted =
        switch (unit) {
          case SECONDS -> "seconds";
          case MILLIS -> "milliseconds";
          case MICROS -> "microseconds";
          default -> "nanoseconds";
        };
    if (into.hasConfiguredType()) {
      values.note("the durations in column %s are counts of %s".formatted(into.column(), counted));
      return value(Types.LongType.get(), raw -> raw);
    }
    return value(
        Types.LongType.get(),
        raw -> {
          throw values.unknownUnit(into, counted);
        });
  }

  /** Returns a reader that is based on the field's physical type, ignoring any logical type. */
  private ParquetFieldReader physical(PrimitiveType field, Readers readers) {
    return switch (field.getPrimitiveTypeName()) {
      case BOOLEAN -> readers.numbers(Types.BooleanType.get(), null);
      case INT32 -> readers.numbers(Types.IntegerType.get(), null);
      case INT64 -> readers.numbers(Types.LongType.get(), null);
      case FLOAT -> readers.numbers(Types.FloatType.get(), null);
      case DOUBLE -> readers.numbers(Types.DoubleType.get(), null);
      case INT96 ->
          readers.of(
              TimestampType.withZone(),
              out ->
                  new ParquetReceivers.OfEncodedNumbers(out, raw -> int96(raw, field.getName())));
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          readers.of(Types.BinaryType.get(), ParquetReceivers.OfBytes::new);
    };
  }

  private static ParquetFieldReader decimal(
      PrimitiveType field, DecimalLogicalTypeAnnotation decimal, Readers readers) {
    Type type = TypedValues.decimalType(decimal.getPrecision(), decimal.getScale());
    Function<BigInteger, Object> convert =
        unscaled -> TypedValues.decimal(new BigDecimal(unscaled, decimal.getScale()), type);
    if (!(type instanceof DecimalType)) {
      return value(
          type,
          raw ->
              convert.apply(
                  raw instanceof Binary bytes
                      ? new BigInteger(bytes.getBytes())
                      : BigInteger.valueOf(((Number) raw).longValue())));
    }
    return field.getPrimitiveTypeName().javaType == Binary.class
        ? readers.of(type, out -> new ParquetReceivers.OfDecimals(out, convert))
        : readers.numbers(type, null);
  }

  private static long nanos(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> TypedValues.MILLIS;
      case MICROS -> TypedValues.MICROS;
      case NANOS -> TypedValues.NANOS;
    };
  }

  /**
   * Converts a legacy INT96 timestamp, which is nanoseconds of the day followed by a Julian day, to
   * microseconds since 1970.
   */
  private long int96(ByteBuffer bytes, String column) {
    long microOfDay = values.micros(bytes.getLong(), TypedValues.NANOS, column);
    return values.timestamp(
        (bytes.getInt() - JULIAN_DAY_OF_1970) * TypedValues.MICROS_PER_DAY + microOfDay,
        TypedValues.MICROS,
        column);
  }

  /**
   * Returns the bytes of a binary value, and counts them towards the record's size. The array may
   * belong to Parquet's dictionary, so the caller must copy it before keeping or changing it.
   */
  private byte[] bytes(Object raw) {
    values.countBytes(((Binary) raw).length());
    return ((Binary) raw).getBytesUnsafe();
  }

  /** Converts an IEEE 754 half-precision number to a float, for which Java 17 has no method. */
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

  /** Returns a reader that makes an object of every value. */
  private static ParquetFieldReader value(Type type, UnaryOperator<Object> convert) {
    return new ParquetFieldReader(
        type, out -> new ParquetReceivers.OfObjects(raw -> out.accept(convert.apply(raw))));
  }

  /** Builds the readers whose values need no object on their way to a {@link TypedField}. */
  private record Readers(TypedValues values, String name, int position) {
    ParquetFieldReader of(Type type, Function<TypedField, Converter> receiver) {
      return new ParquetFieldReader(
          type, out -> receiver.apply(values.field(position, name, type, out)));
    }

    ParquetFieldReader numbers(Type type, @Nullable LongUnaryOperator convert) {
      return of(type, out -> new ParquetReceivers.OfNumbers(out, convert));
    }
  }
}
