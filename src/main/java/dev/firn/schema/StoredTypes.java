package dev.firn.schema;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** How the types of files that carry their own, such as Parquet, meet each other and a table's. */
public final class StoredTypes {
  public static final int MAX_PRECISION = 38;

  private StoredTypes() {}

  // Field ids mean nothing until a table assigns them, so these helpers only keep them apart.

  public static StructType struct(Map<String, Type> fields) {
    List<NestedField> numbered = new ArrayList<>();
    fields.forEach((name, type) -> numbered.add(NestedField.optional(numbered.size(), name, type)));
    return StructType.of(numbered);
  }

  public static ListType list(Type element) {
    return ListType.ofOptional(0, element);
  }

  public static MapType map(Type key, Type value) {
    return MapType.ofOptional(0, 1, key, value);
  }

  /** A schema with these columns, all optional. */
  public static Schema schema(Map<String, Type> columns) {
    Type numbered = TypeUtil.assignFreshIds(struct(columns), new AtomicInteger()::incrementAndGet);
    return new Schema(numbered.asStructType().fields());
  }

  /** A type that holds both, for a new column; null if only their values can tell. */
  static @Nullable Type join(Type one, Type other) {
    if (one.isPrimitiveType() || one.typeId() != other.typeId()) {
      return joinPrimitives(one, other);
    }
    return merge(
        one,
        other,
        (a, b) -> Objects.requireNonNullElse(joinPrimitives(a, b), Types.StringType.get()));
  }

  /**
   * The table's type, with the promotions and added fields that Iceberg makes without a rewrite.
   */
  static Type promote(Type inTable, Type inFile) {
    return settle(
        merge(
            inTable,
            inFile,
            (table, file) -> {
              Type both = joinPrimitives(table, file);
              return both != null && TypeUtil.isPromotionAllowed(table, both.asPrimitiveType())
                  ? both
                  : table;
            }));
  }

  /** Whether a writer had no type for a field, having seen only nulls or empty lists. */
  public static boolean isUnknown(Type type) {
    return type.typeId() == Type.TypeID.UNKNOWN;
  }

  /** Makes a type fit for a table: an unknown field waits for a value, or else is a string. */
  static Type settle(Type type) {
    if (type.isStructType()) {
      List<NestedField> all = type.asStructType().fields();
      boolean anyKnown = all.stream().anyMatch(field -> !isUnknown(field.type()));
      Map<String, Type> fields = new LinkedHashMap<>();
      all.stream()
          .filter(field -> !anyKnown || !isUnknown(field.type()))
          .forEach(field -> fields.put(field.name(), settle(field.type())));
      return struct(fields);
    }
    if (type.isListType()) {
      return list(settle(type.asListType().elementType()));
    }
    if (type.isMapType()) {
      return map(settle(type.asMapType().keyType()), settle(type.asMapType().valueType()));
    }
    return isUnknown(type) ? Types.StringType.get() : type;
  }

  /** Where each field of one struct is in another, in any letter case; -1 where it is not. */
  static int[] positions(StructType from, StructType to) {
    List<String> names = to.fields().stream().map(NestedField::name).toList();
    int[] positions =
        from.fields().stream().mapToInt(field -> names.indexOf(field.name())).toArray();
    for (int i = 0; i < positions.length; i++) {
      for (int j = 0; positions[i] < 0 && j < names.size(); j++) {
        int candidate = j;
        if (names.get(j).equalsIgnoreCase(from.fields().get(i).name())
            && Arrays.stream(positions).noneMatch(taken -> taken == candidate)) {
          positions[i] = j;
        }
      }
    }
    return positions;
  }

  private static Type merge(Type one, Type other, BinaryOperator<Type> leaves) {
    if (isUnknown(one) || isUnknown(other)) {
      return isUnknown(other) ? one : other;
    }
    if (one.isStructType() && other.isStructType()) {
      Map<String, Type> fields = new LinkedHashMap<>();
      one.asStructType().fields().forEach(field -> fields.put(field.name(), field.type()));
      int[] positions = positions(other.asStructType(), one.asStructType());
      for (int i = 0; i < positions.length; i++) {
        NestedField field = other.asStructType().fields().get(i);
        String name =
            positions[i] < 0 ? field.name() : one.asStructType().fields().get(positions[i]).name();
        fields.merge(name, field.type(), (a, b) -> merge(a, b, leaves));
      }
      return struct(fields);
    }
    if (one.isListType() && other.isListType()) {
      return list(merge(one.asListType().elementType(), other.asListType().elementType(), leaves));
    }
    if (one.isMapType() && other.isMapType()) {
      return map(
          one.asMapType().keyType(),
          merge(one.asMapType().valueType(), other.asMapType().valueType(), leaves));
    }
    return leaves.apply(one, other);
  }

  private static @Nullable Type joinPrimitives(Type one, Type other) {
    if (!one.isPrimitiveType() || !other.isPrimitiveType()) {
      return null;
    }
    if (one instanceof DecimalType a && other instanceof DecimalType b) {
      int scale = Math.max(a.scale(), b.scale());
      int precision = Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale;
      return precision <= MAX_PRECISION ? DecimalType.of(precision, scale) : null;
    }
    if (TypeUtil.isPromotionAllowed(one, other.asPrimitiveType())) {
      return other;
    }
    return TypeUtil.isPromotionAllowed(other, one.asPrimitiveType()) ? one : null;
  }
}
