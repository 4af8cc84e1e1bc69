package dev.firn.schema.profile;

import dev.firn.schema.nested.EmptyTypes;
import dev.firn.schema.nested.StructFields;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeMerging;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ColumnProfile} knows of the objects and arrays among its values. Each field, and
 * the elements, have a profile of their own, and so are typed by the rules for columns.
 */
public final class NestedProfile implements Serializable {
  long objects;
  long arrays;

  /** How many objects had a key that no earlier object of their file had. */
  long objectsWithNewKey;

  @Nullable ValueExample first;

  /** The fields that the table's struct has, by their names there. */
  final Map<String, ColumnProfile> known = new LinkedHashMap<>();

  /** The fields that the table lacks, by their keys as written. */
  final Map<String, ColumnProfile> added = new LinkedHashMap<>();

  /** The keys, in lower case, that one object had in several cases, so that each needs a field. */
  private final Set<String> inSeveralCases = new HashSet<>(0);

  /** The elements of arrays, or the values of a map. */
  private @Nullable ColumnProfile items;

  /** Two of the keys that were given up as fields; null unless the objects count as a map. */
  @Nullable String exampleKeys;

  public void countObject(Set<String> keysInSeveralCases, boolean hasNewKey) {
    objects++;
    objectsWithNewKey += hasNewKey ? 1 : 0;
    if (!keysInSeveralCases.isEmpty() && !isMap()) {
      inSeveralCases.addAll(keysInSeveralCases);
    }
  }

  public void countArray() {
    arrays++;
  }

  public ColumnProfile knownField(String name) {
    return known.computeIfAbsent(name, unused -> new ColumnProfile());
  }

  public ColumnProfile newField(String key) {
    return added.computeIfAbsent(key, unused -> new ColumnProfile());
  }

  public ColumnProfile items() {
    if (items == null) {
      items = new ColumnProfile();
    }
    return items;
  }

  /** Returns whether the objects have too many keys for a struct; see {@link FieldLimit}. */
  public boolean isMap() {
    return exampleKeys != null;
  }

  /** Merges the new fields' profiles into one, as for the values of a map. */
  void becomeMap(String examples) {
    exampleKeys = examples;
    added.values().forEach(items()::addAll);
    added.clear();
  }

  void addAll(NestedProfile other) {
    objects += other.objects;
    arrays += other.arrays;
    objectsWithNewKey += other.objectsWithNewKey;
    first = first == null ? other.first : first;
    other.known.forEach((name, values) -> knownField(name).addAll(values));
    other.added.forEach((key, values) -> newField(key).addAll(values));
    inSeveralCases.addAll(other.inSeveralCases);
    if (other.items != null) {
      items().addAll(other.items);
    }
    String examples = exampleKeys == null ? other.exampleKeys : exampleKeys;
    if (examples != null) {
      becomeMap(examples);
    }
  }

  void shiftLines(long lines) {
    first = ValueExample.shifted(first, lines);
    children("").values().forEach(child -> child.shiftLines(lines));
  }

  /** Returns the profiles one level down, by their paths, given the path of this one. */
  Map<String, ColumnProfile> children(String path) {
    Map<String, ColumnProfile> children = new LinkedHashMap<>();
    Stream.of(known, added)
        .forEach(fields -> fields.forEach((key, values) -> children.put(path + "." + key, values)));
    if (items != null) {
      children.put(path + "[]", items);
    }
    return children;
  }

  /** Returns the type of a new column or field that has either only objects or only arrays. */
  Type type(ValueRules rules) {
    Type element = items == null || items.isEmpty() ? EmptyTypes.ELEMENT : items.type(rules);
    if (arrays > 0) {
      return TypeMerging.list(element);
    }
    if (isMap()) {
      return TypeMerging.map(Types.StringType.get(), element);
    }
    Map<String, Type> fields = new LinkedHashMap<>();
    addFields(fields, rules);
    return fields.isEmpty() ? EmptyTypes.OBJECT : TypeMerging.struct(fields);
  }

  /**
   * Returns the table's type with the new fields, at every depth.
   *
   * @param replacingEmpty whether also to replace the {@link EmptyTypes}, which needs a rewrite
   */
  Type addTo(Type type, ValueRules rules, boolean replacingEmpty) {
    if (isMap() || EmptyTypes.contains(type)) {
      return isMap() || replacingEmpty ? type(rules) : type;
    }
    BiFunction<@Nullable ColumnProfile, Type, Type> inner =
        (values, before) -> {
          NestedProfile parts = values == null ? null : values.nestedOrNull();
          return parts == null ? before : parts.addTo(before, rules, replacingEmpty);
        };
    if (type.isStructType()) {
      Map<String, Type> fields = new LinkedHashMap<>();
      for (NestedField field : type.asStructType().fields()) {
        fields.put(field.name(), inner.apply(known.get(field.name()), field.type()));
      }
      addFields(fields, rules);
      return TypeMerging.struct(fields);
    }
    if (type.isListType()) {
      return TypeMerging.list(inner.apply(items, type.asListType().elementType()));
    }
    return type.isMapType()
        ? TypeMerging.map(
            type.asMapType().keyType(), inner.apply(items, type.asMapType().valueType()))
        : type;
  }

  private void addFields(Map<String, Type> fields, ValueRules rules) {
    StructFields.Names names = new StructFields.Names();
    fields.forEach(names::add);
    newFields()
        .forEach(
            (key, values) -> {
              if (!values.isEmpty()) {
                Type type = values.type(rules);
                fields.put(names.addFor(key, type), type);
              }
            });
  }

  /**
   * Returns the new fields by key. Keys that differ in case share one unless an object had both.
   */
  Map<String, ColumnProfile> newFields() {
    Map<String, String> firstSpellings = new HashMap<>();
    Map<String, ColumnProfile> fields = new LinkedHashMap<>();
    added.forEach(
        (key, values) -> {
          String lower = StructFields.lowerCase(key);
          fields.merge(
              inSeveralCases.contains(lower)
                  ? key
                  : firstSpellings.computeIfAbsent(lower, unused -> key),
              values,
              (one, other) -> {
                ColumnProfile both = ColumnProfile.copyOf(one);
                both.addAll(other);
                return both;
              });
        });
    return fields;
  }

  /** Returns the profile of one of the table's fields, which is empty if it has had no value. */
  public ColumnProfile ofField(String name) {
    return known.getOrDefault(name, new ColumnProfile());
  }

  /** Returns the profile of the elements or of a map's values, which may be empty. */
  public ColumnProfile ofItems() {
    return items == null ? new ColumnProfile() : items;
  }
}
