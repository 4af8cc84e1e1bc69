package dev.firn.schema.value;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Converts a value from the type that a file such as Parquet declares for it to the type of the
 * table's column. Throws {@link TypeMismatchException} for a value that does not fit. Struct fields
 * are matched by name.
 */
@FunctionalInterface
public interface TypedConverter {
  @Nullable Object convert(Object value);

  private @Nullable Object convertNullable(@Nullable Object value) {
    return value == null ? null : convert(value);
  }

  /**
   * Returns a converter from one type to another. The converter is not thread-safe.
   *
   * @param typeGiven whether the user stated the new type, which makes the conversion lenient, so
   *     that "007" becomes 7
   * @param zoneConverter converts between times with and without a zone; null if the stream has no
   *     {@code timezone}
   */
  static TypedConverter between(
      Type from, Type to, boolean typeGiven, @Nullable ZoneConverter zoneConverter) {
    return byField(from, to, (one, other) -> leaf(one, other, typeGiven, zoneConverter));
  }

  /**
   * Returns a converter that matches the parts of two types. A struct's fields can also become the
   * entries of a map, and the reverse.
   *
   * @param leaves gives the converter for two parts that do not both have parts that can be matched
   */
  static TypedConverter byField(Type from, Type to, BiFunction<Type, Type, TypedConverter> leaves) {
    BiFunction<Type, Type, TypedConverter> parts = (one, other) -> byField(one, other, leaves);
    if (from.isStructType() && to.isStructType()) {
      return structs(from.asStructType(), to.asStructType(), parts);
    }
    if (from.isListType() && to.isListType()) {
      TypedConverter items =
          parts.apply(from.asListType().elementType(), to.asListType().elementType());
      return value -> items.convertAll((List<?>) value);
    }
    if (from.isMapType() && to.isMapType()) {
      return maps(from.asMapType(), to.asMapType(), parts);
    }
    if (from.isStructType() && to.isMapType()) {
      return structToMap(from.asStructType(), to.asMapType(), parts);
    }
    if (from.isMapType() && to.isStructType()) {
      return mapToStruct(from.asMapType(), to.asStructType(), parts);
    }
    return leaves.apply(from, to);
  }

  private static TypedConverter leaf(
      Type from, Type to, boolean typeGiven, @Nullable ZoneConverter zoneConverter) {
    if (from.equals(to)) {
      return value -> value;
    }
    if (from.typeId() == Type.TypeID.INTEGER && to.typeId() == Type.TypeID.LONG) {
      return value -> ((Integer) value).longValue();
    }
    if (from.typeId() == Type.TypeID.FLOAT && to.typeId() == Type.TypeID.DOUBLE) {
      return value -> ((Float) value).doubleValue();
    }
    // Any other pair of types is converted by way of text, so that TextConverter alone decides
    // which values fit.
    TextConverter converter = new TextConverter(to, typeGiven, zoneConverter);
    ScannedValue scanned = new ScannedValue();
    boolean staysText =
        !typeGiven && (from.typeId() == Type.TypeID.STRING || from.typeId() == Type.TypeID.BINARY);
    return value -> {
      String text = TypedToText.of(from, value);
      return converter.convert(staysText ? scanned.scanString(text) : scanned.scan(text));
    };
  }

  private List<@Nullable Object> convertAll(List<?> values) {
    List<@Nullable Object> converted = new ArrayList<>(values.size());
    values.forEach(value -> converted.add(convertNullable(value)));
    return converted;
  }

  private static TypedConverter maps(
      MapType from, MapType to, BiFunction<Type, Type, TypedConverter> parts) {
    TypedConverter keys = parts.apply(from.keyType(), to.keyType());
    TypedConverter values = parts.apply(from.valueType(), to.valueType());
    return value -> {
      MapValue entries = (MapValue) value;
      return new MapValue(
          from.keyType().equals(to.keyType()) ? entries.keys() : keys.convertKeys(entries.keys()),
          values.convertAll(entries.values()));
    };
  }

  /** Converts a map's keys, none of which may become null or equal to another. */
  private List<Object> convertKeys(List<Object> keys) {
    Set<Object> converted = new LinkedHashSet<>();
    for (Object key : keys) {
      Object newKey = convert(key);
      if (newKey == null || !converted.add(newKey)) {
        throw new TypeMismatchException(key.toString());
      }
    }
    return List.copyOf(converted);
  }

  /** Leaves out the null fields, since a struct has them whether or not its source had. */
  private static TypedConverter structToMap(
      StructType from, MapType to, BiFunction<Type, Type, TypedConverter> parts) {
    TypedConverter keys = parts.apply(Types.StringType.get(), to.keyType());
    List<TypedConverter> fields =
        from.fields().stream().map(field -> parts.apply(field.type(), to.valueType())).toList();
    return value -> {
      List<Object> names = new ArrayList<>();
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 0; i < fields.size(); i++) {
        Object field = ((Object[]) value)[i];
        if (field != null) {
          names.add(from.fields().get(i).name());
          values.add(fields.get(i).convert(field));
        }
      }
      return new MapValue(keys.convertKeys(names), values);
    };
  }

  private static TypedConverter mapToStruct(
      MapType from, StructType to, BiFunction<Type, Type, TypedConverter> parts) {
    List<String> names = to.fields().stream().map(NestedField::name).toList();
    List<TypedConverter> fields =
        to.fields().stream().map(field -> parts.apply(from.valueType(), field.type())).toList();
    return value -> {
      MapValue entries = (MapValue) value;
      @Nullable Object[] converted = new Object[fields.size()];
      for (int i = 0; i < entries.keys().size(); i++) {
        Object item = entries.values().get(i);
        if (item != null) {
          String key = TypedToText.of(from.keyType(), entries.keys().get(i));
          int position = names.indexOf(key);
          if (position < 0 || converted[position] != null) {
            throw new TypeMismatchException(key + ": " + TypedToText.of(from.valueType(), item));
          }
          converted[position] = fields.get(position).convert(item);
        }
      }
      return converted;
    };
  }

  private static TypedConverter structs(
      StructType from, StructType to, BiFunction<Type, Type, TypedConverter> parts) {
    int[] positions = TypeMerging.positions(from, to);
    TypedConverter[] fields = new TypedConverter[positions.length];
    for (int i = 0; i < fields.length; i++) {
      NestedField field = from.fields().get(i);
      fields[i] =
          positions[i] < 0
              ? value -> {
                throw new TypeMismatchException(
                    field.name() + ": " + TypedToText.of(field.type(), value));
              }
              : parts.apply(field.type(), to.fields().get(positions[i]).type());
    }
    return value -> {
      @Nullable Object[] converted = new Object[to.fields().size()];
      for (int i = 0; i < fields.length; i++) {
        Object field = fields[i].convertNullable(((Object[]) value)[i]);
        if (field != null) {
          converted[positions[i]] = field;
        }
      }
      return converted;
    };
  }
}
