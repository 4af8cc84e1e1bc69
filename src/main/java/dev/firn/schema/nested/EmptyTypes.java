package dev.firn.schema.nested;

import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The types for arrays and objects that have only ever been empty. Iceberg's format version 2 has
 * no unknown type and no struct without fields, yet {@code []} must not be stored as null.
 *
 * <p>They are built from binary, which no JSON value fits. So the first real value is a mismatch,
 * and the type is replaced like any other that is too narrow. Had it been string, nothing would
 * tell it from a field of real strings, and later numbers and objects would be stored as text.
 */
public final class EmptyTypes {
  /** The type of the elements of arrays that have had none but nulls. */
  public static final Type ELEMENT = Types.BinaryType.get();

  /** The type of objects that have had no member but nulls. */
  public static final Type OBJECT = TypeMerging.map(Types.StringType.get(), ELEMENT);

  private EmptyTypes() {}

  public static boolean contains(Type type) {
    return type.equals(ELEMENT) || (type.isMapType() && TypeNames.same(type, OBJECT));
  }

  /** Returns the type with strings for the values that are unknown, to suggest under types. */
  public static Type asText(Type type) {
    if (type.isStructType()) {
      Map<String, Type> fields = new LinkedHashMap<>();
      type.asStructType().fields().forEach(field -> fields.put(field.name(), asText(field.type())));
      return TypeMerging.struct(fields);
    }
    if (type.isListType()) {
      return TypeMerging.list(asText(type.asListType().elementType()));
    }
    if (type.isMapType()) {
      return TypeMerging.map(type.asMapType().keyType(), asText(type.asMapType().valueType()));
    }
    return type.equals(ELEMENT) ? Types.StringType.get() : type;
  }
}
