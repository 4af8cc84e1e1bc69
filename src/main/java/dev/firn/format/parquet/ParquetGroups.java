package dev.firn.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.firn.format.spi.TableField;
import dev.firn.format.spi.TypedValues;
import dev.firn.schema.value.TypeMerging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Builds the readers for Parquet's nested types: structs, lists and maps. It supports both the
 * standard layouts of lists and maps and the legacy layouts of older writers.
 *
 * <p>Many methods take a {@link TableField} named {@code into}, which says what type the table
 * already has for the value. Variants, durations and intervals are read as text, unless the table's
 * type cannot store text.
 */
final class ParquetGroups {
  private final ParquetPrimitives primitives;
  private final ParquetVariants variants;
  private final TypedValues values;

  ParquetGroups(TypedValues values, FileMetaData footer) {
    this.primitives = new ParquetPrimitives(values, ArrowDurations.unitsIn(footer));
    this.variants = new ParquetVariants(values, footer.getKeyValueMetaData());
    this.values = values;
  }

  /** Returns the reader for one of the file's top-level columns. */
  ParquetFieldReader topLevel(Type field, int position) {
    TableField into = values.columnFor(field.getName());
    if (isFlat(field)) {
      return primitives.of(field.asPrimitiveType(), into, position);
    }
    if (into.isVariant() && !field.isPrimitive() && variants.isVariant(field.asGroupType())) {
      values.markAsJson(field.getName());
    }
    return field(field, into, 1);
  }

  static boolean isFlat(Type field) {
    return field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED);
  }

  private ParquetFieldReader field(Type field, TableField into, int depth) {
    return field.isRepetition(Type.Repetition.REPEATED)
        ? repeated(single(field, into.element(), depth))
        : single(field, into, depth);
  }

  private static ParquetFieldReader repeated(ParquetFieldReader item) {
    return new ParquetFieldReader(TypeMerging.list(item.type()), true, item.converter());
  }

  /** Returns the reader for one occurrence of a field, ignoring whether the field is repeated. */
  private ParquetFieldReader single(Type field, TableField into, int depth) {
    if (field.isPrimitive()) {
      return primitives.of(field.asPrimitiveType(), into, TypedValues.NESTED);
    }
    values.requireDepth(depth);
    GroupType group = field.asGroupType();
    if (variants.isVariant(group) && values.mayBeText(into)) {
      return variants.asJson(group, struct(group, into, depth + 1), into.column());
    }
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    if (group.getFieldCount() == 1 && group.getType(0).isRepetition(Type.Repetition.REPEATED)) {
      Type inner = group.getType(0);
      boolean map =
          annotation instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
              || annotation instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
      if (map && !inner.isPrimitive() && inner.asGroupType().getFieldCount() == 2) {
        return map(inner.asGroupType(), into, depth + 1);
      }
      if (map || annotation instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
        return list(group, inner, into.element(), depth + 1);
      }
    }
    return struct(group, into, depth + 1);
  }

  private ParquetFieldReader struct(GroupType group, TableField into, int depth) {
    List<ParquetFieldReader> fields =
        group.getFields().stream()
            .map(field -> field(field, into.field(field.getName()), depth))
            .toList();
    return new ParquetFieldReader(
        TypeMerging.struct(
            group.getFields().stream().map(Type::getName).toList(),
            fields.stream().map(ParquetFieldReader::type).toList()),
        out -> new Group(fields, out::accept));
  }

  private ParquetFieldReader list(GroupType list, Type inner, TableField into, int depth) {
    if (isLegacyList(list, inner)) {
      ParquetFieldReader items = repeated(single(inner, into, depth));
      return new ParquetFieldReader(
          items.type(),
          out -> new Group(List.of(items), fields -> out.accept(requireNonNull(fields[0]))));
    }
    ParquetFieldReader item = field(inner.asGroupType().getType(0), into, depth);
    return new ParquetFieldReader(
        TypeMerging.list(item.type()),
        out -> repeatedGroupConverter(List.of(item), found -> out.accept(valuesOfField(found, 0))));
  }

  /**
   * Returns whether a list's repeated field is the item itself, as in the legacy two-level layout,
   * and not a group around the item. These are the backward-compatibility rules of the Parquet
   * specification.
   */
  private static boolean isLegacyList(GroupType list, Type inner) {
    return inner.isPrimitive()
        || inner.asGroupType().getFieldCount() != 1
        || inner.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        || inner.getName().equals("array")
        || inner.getName().equals(list.getName() + "_tuple");
  }

  private ParquetFieldReader map(GroupType entry, TableField into, int depth) {
    ParquetFieldReader key = field(entry.getType(0), into.key(), depth);
    ParquetFieldReader value = field(entry.getType(1), into.value(), depth);
    return new ParquetFieldReader(
        TypeMerging.map(key.type(), value.type()),
        out ->
            repeatedGroupConverter(
                List.of(key, value),
                found ->
                    out.accept(TypedValues.map(valuesOfField(found, 0), valuesOfField(found, 1)))));
  }

  /**
   * Returns a converter for a standard list or map, whose only field is a repeated group of the
   * given fields. The converter passes {@code out} a list that has one array of field values for
   * each repetition.
   */
  private Converter repeatedGroupConverter(List<ParquetFieldReader> fields, Consumer<List<?>> out) {
    ParquetFieldReader wrapper =
        new ParquetFieldReader(
            TypeMerging.struct(Map.of()), true, each -> new Group(fields, each::accept));
    return new Group(List.of(wrapper), all -> out.accept((List<?>) requireNonNull(all[0])));
  }

  /** Returns the value at position {@code field} from each array in the list. */
  private static List<@Nullable Object> valuesOfField(List<?> wrappers, int field) {
    List<@Nullable Object> found = new ArrayList<>(wrappers.size());
    wrappers.forEach(wrapper -> found.add(((Object[]) wrapper)[field]));
    return found;
  }

  /** Collects the fields of each occurrence of a group into a new array. */
  final class Group extends GroupConverter {
    private final int[] repeatedFields;
    private final Consumer<@Nullable Object[]> out;
    private final Converter[] converters;
    private final List<List<Object>> repeats = new ArrayList<>();
    private @Nullable Object[] current = new Object[0];

    Group(List<ParquetFieldReader> fields, Consumer<@Nullable Object[]> out) {
      this.repeatedFields =
          IntStream.range(0, fields.size()).filter(i -> fields.get(i).repeated()).toArray();
      this.out = out;
      this.converters = new Converter[fields.size()];
      for (int i = 0; i < converters.length; i++) {
        int position = i;
        List<Object> items = new ArrayList<>();
        repeats.add(items);
        converters[i] =
            fields
                .get(i)
                .converter()
                .apply(
                    fields.get(i).repeated()
                        ? item -> {
                          values.countItems(1);
                          items.add(item);
                        }
                        : value -> current[position] = value);
      }
    }

    @Override
    public Converter getConverter(int field) {
      return converters[field];
    }

    @Override
    public void start() {
      current = new Object[converters.length];
    }

    @Override
    public void end() {
      for (int i : repeatedFields) {
        current[i] = new ArrayList<>(repeats.get(i));
        repeats.get(i).clear();
      }
      out.accept(current);
    }
  }
}
