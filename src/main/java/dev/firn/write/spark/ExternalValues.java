package dev.firn.write.spark;

import static java.util.Objects.requireNonNull;

import dev.firn.read.columnar.Variants;
import dev.firn.schema.infer.LosslessCast;
import dev.firn.schema.value.MapValue;
import dev.firn.schema.value.Micros;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/**
 * Converts between the <em>plain</em> Java values that firn's converters use, such as epoch days
 * for a date, and the external types that a Spark UDF receives and returns.
 */
@SuppressWarnings("deprecation") // Scala 2.12 has no other converters.
final class ExternalValues {
  private ExternalValues() {}

  static @Nullable Object toPlain(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIMESTAMP ->
          Micros.of(
              value instanceof Instant instant
                  ? instant
                  : ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
      case STRUCT ->
          IntStream.range(0, ((Row) value).size())
              .mapToObj(
                  i -> toPlain(type.asStructType().fields().get(i).type(), ((Row) value).get(i)))
              .toArray();
      case LIST ->
          JavaConverters.seqAsJavaList((scala.collection.Seq<?>) value).stream()
              .map(item -> toPlain(type.asListType().elementType(), item))
              .toList();
      case MAP -> {
        MapValue entries = new MapValue(new ArrayList<>(), new ArrayList<>());
        JavaConverters.mapAsJavaMap((scala.collection.Map<?, ?>) value)
            .forEach(
                (key, item) -> {
                  entries.keys().add(requireNonNull(toPlain(type.asMapType().keyType(), key)));
                  entries.values().add(toPlain(type.asMapType().valueType(), item));
                });
        yield entries;
      }
      default -> value;
    };
  }

  static @Nullable Object fromPlain(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIMESTAMP ->
          ((TimestampType) type).shouldAdjustToUTC()
              ? Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS)
              : LocalDateTime.ofInstant(
                  Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS), ZoneOffset.UTC);
      case VARIANT -> variant((String) value);
      case STRUCT ->
          RowFactory.create(
              IntStream.range(0, ((Object[]) value).length)
                  .mapToObj(
                      i ->
                          fromPlain(
                              type.asStructType().fields().get(i).type(), ((Object[]) value)[i]))
                  .toArray());
      case LIST ->
          ((List<?>) value)
              .stream().map(item -> fromPlain(type.asListType().elementType(), item)).toList();
      case MAP -> {
        MapValue entries = (MapValue) value;
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < entries.keys().size(); i++) {
          map.put(
              fromPlain(type.asMapType().keyType(), entries.keys().get(i)),
              fromPlain(type.asMapType().valueType(), entries.values().get(i)));
        }
        yield map;
      }
      default -> value;
    };
  }

  private static Object variant(String json) {
    try {
      return Variants.fromJson(json);
    } catch (RuntimeException repeatedKeyOrTooLarge) {
      throw new LosslessCast.LossException(json);
    }
  }
}
