package dev.firn.verify;

import static java.util.Comparator.comparing;

import dev.firn.schema.rules.ValueRules;
import dev.firn.write.spark.ColumnCast;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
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
  /** A column of the current schema, and a file's values for it. */
  record Converted(NestedField column, Column values) {}

  private final List<Schema> later;
  private final ValueRules rules;

  SchemaCasts(Schema earlier, TableMetadata table, ValueRules rules) {
    this.later =
        Stream.concat(
                table.schemas().stream()
                    .filter(schema -> schema.schemaId() > earlier.schemaId())
                    .sorted(comparing(Schema::schemaId)),
                Stream.of(table.schema()))
            .toList();
    this.rules = rules;
  }

  /** Returns the conversion of one of the earlier columns, or empty if it has been dropped. */
  Optional<Converted> convert(NestedField earlier, Column read) {
    NestedField column = earlier;
    Column values = read;
    for (Schema schema : later) {
      NestedField same = schema.asStruct().field(column.fieldId());
      // A rewrite replaces a column with a new one of the same name.
      NestedField next = same != null ? same : schema.asStruct().field(column.name());
      if (next == null) {
        return Optional.empty();
      }
      values =
          same != null
              ? evolved(values, column.type(), next.type())
              : new ColumnCast(column, next.type(), rules).orNull(values);
      column = next;
    }
    return Optional.of(new Converted(column, values));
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
