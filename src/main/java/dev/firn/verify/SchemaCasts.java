package dev.firn.verify;

import dev.firn.schema.rules.ValueRules;
import dev.firn.write.spark.ColumnCast;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Converts values from an earlier schema of a table to its current one, by the steps that the
 * stored values took. Reading the file under the current type would not give the same: 1.50 that
 * was loaded as a double is "1.5" once the column has become a string.
 */
final class SchemaCasts {
  /**
   * What has become of one of the earlier columns.
   *
   * @param column the column of the current schema, or null if it has been dropped
   * @param values a file's values for that column
   * @param dropped for each part that has been dropped, its path in the rows that have a value
   *     there
   */
  record Converted(@Nullable NestedField column, Column values, List<Column> dropped) {}

  private final List<Schema> later;
  private final ValueRules rules;

  /**
   * Prepares the conversions from one schema.
   *
   * @param known the schemas that the table has had, by id
   */
  SchemaCasts(
      Schema earlier, NavigableMap<Integer, Schema> known, Schema current, ValueRules rules) {
    this.later =
        Stream.concat(
                known.tailMap(earlier.schemaId(), false).values().stream(), Stream.of(current))
            .toList();
    this.rules = rules;
  }

  Converted convert(NestedField earlier, Column read) {
    NestedField column = earlier;
    Column values = read;
    List<Column> dropped = new ArrayList<>();
    for (Schema schema : later) {
      NestedField same = schema.asStruct().field(column.fieldId());
      // A rewrite replaces a column with a new one of the same name.
      NestedField next = same != null ? same : schema.asStruct().field(column.name());
      if (same != null || next == null) {
        droppedPaths(values, column, same, column.name()).forEach(dropped::add);
      }
      if (next == null) {
        return new Converted(null, values, dropped);
      }
      values =
          same != null
              ? evolved(values, column.type(), next.type())
              : new ColumnCast(column, next.type(), rules).orNull(values);
      column = next;
    }
    return new Converted(column, values, dropped);
  }

  /** Returns the path of a value that is in a part of {@code from} which {@code to} lacks. */
  private static Stream<Column> droppedPaths(
      Column values, NestedField from, @Nullable NestedField to, String path) {
    if (to == null) {
      return Stream.of(functions.when(values.isNotNull(), path));
    }
    if (!from.type().isNestedType() || from.type().equals(to.type())) {
      return Stream.empty();
    }
    Type.NestedType now = to.type().asNestedType();
    List<NestedField> parts = from.type().asNestedType().fields();
    if (from.type().isStructType()) {
      return parts.stream()
          .flatMap(
              part ->
                  droppedPaths(
                      values.getField(part.name()),
                      part,
                      now.field(part.fieldId()),
                      path + "." + part.name()));
    }
    // Iceberg lets no field be dropped from a map's keys.
    NestedField item = parts.get(parts.size() - 1);
    return Stream.of(
        functions.array_min(
            functions.transform(
                from.type().isMapType() ? functions.map_values(values) : values,
                (Column each) ->
                    firstOf(droppedPaths(each, item, now.field(item.fieldId()), path)))));
  }

  /** Returns the first of some paths that is not null. */
  static Column firstOf(Stream<Column> paths) {
    return functions.coalesce(
        Stream.concat(paths, Stream.of(functions.lit(null).cast("string"))).toArray(Column[]::new));
  }

  /** Returns the values as Iceberg reads them after promotions and changes to nested fields. */
  private static Column evolved(Column values, Type from, Type to) {
    if (from.equals(to)) {
      return values;
    }
    return switch (to.typeId()) {
      case STRUCT ->
          functions.when(
              values.isNotNull(),
              functions.struct(
                  to.asStructType().fields().stream()
                      .map(
                          field ->
                              evolvedField(
                                      values, from.asStructType().field(field.fieldId()), field)
                                  .as(field.name()))
                      .toArray(Column[]::new)));
      case LIST ->
          functions.transform(
              values,
              (Column item) ->
                  evolved(item, from.asListType().elementType(), to.asListType().elementType()));
      case MAP ->
          functions.transform_values(
              functions.transform_keys(
                  values,
                  (key, item) ->
                      evolved(key, from.asMapType().keyType(), to.asMapType().keyType())),
              (key, item) ->
                  evolved(item, from.asMapType().valueType(), to.asMapType().valueType()));
      default -> values.cast(SparkSchemaUtil.convert(to));
    };
  }

  private static Column evolvedField(Column struct, @Nullable NestedField from, NestedField to) {
    return from == null ? nulls(to) : evolved(struct.getField(from.name()), from.type(), to.type());
  }

  static Column nulls(NestedField column) {
    return functions.lit(null).cast(SparkSchemaUtil.convert(column.type()).asNullable());
  }
}
