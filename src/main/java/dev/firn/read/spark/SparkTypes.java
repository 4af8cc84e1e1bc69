package dev.firn.read.spark;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.TableField;
import dev.firn.format.spi.TypedValues;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.value.TypeMerging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;
import org.jspecify.annotations.Nullable;

/**
 * Maps each Spark type to an Iceberg type that can store all its values, and builds the reader for
 * those values. Each file needs its own instance.
 */
final class SparkTypes {
  /** The name of a type that Spark 3.5 lacks. */
  static final String VARIANT = "variant";

  private final TypedValues values;
  private final RecordBuilder builder;
  private final Map.Entry<String, String> pathAndUrl;
  private final Set<List<Integer>> withoutValues;
  private boolean sawReplacement;

  /** Reads a value that is known not to be null. */
  @FunctionalInterface
  interface ValueReader {
    @Nullable Object read(SpecializedGetters parent, int ordinal);
  }

  /** Reads the values of a column, a struct's field, or the items of a list or a map. */
  record Field(Type type, ValueReader reader) {
    @Nullable Object at(SpecializedGetters parent, int ordinal) {
      return parent.isNullAt(ordinal) ? null : reader.read(parent, ordinal);
    }
  }

  /**
   * Prepares for one file.
   *
   * @param pathAndUrl the name by which Spark knows the file, and the URL to store in its place
   * @param withoutValues what {@link GuessedTypes#withoutValues} found
   */
  SparkTypes(
      TypedValues values,
      RecordBuilder builder,
      Map.Entry<String, String> pathAndUrl,
      Set<List<Integer>> withoutValues) {
    this.values = values;
    this.builder = builder;
    this.pathAndUrl = pathAndUrl;
    this.withoutValues = withoutValues;
  }

  /** Returns whether a string has had the character that stands for undecodable bytes. */
  boolean sawReplacement() {
    return sawReplacement;
  }

  Field column(StructField field, int index) {
    TableField into = values.columnFor(field.name());
    if (!builder.target().isRead(into.column())
        && !builder.target().projection().isInJson(into.column())) {
      return new Field(Types.UnknownType.get(), (parent, at) -> null);
    }
    if (into.isVariant() && field.dataType().typeName().equals(VARIANT)) {
      values.markAsJson(field.name());
    }
    return of(field.dataType(), into.column(), List.of(index));
  }

  private Field of(DataType type, String column, List<Integer> position) {
    if (withoutValues.contains(position)) {
      return new Field(Types.UnknownType.get(), (parent, at) -> null);
    } else if (type instanceof UserDefinedType<?> own) {
      return of(own.sqlType(), column, position);
    } else if (type instanceof StringType
        || type instanceof CharType
        || type instanceof VarcharType) {
      return new Field(Types.StringType.get(), (parent, at) -> text(parent, at, column));
    } else if (type instanceof DecimalType decimal) {
      Type stored = TypedValues.decimalType(decimal.precision(), decimal.scale());
      return new Field(
          stored,
          (parent, at) ->
              TypedValues.decimal(
                  parent.getDecimal(at, decimal.precision(), decimal.scale()).toJavaBigDecimal(),
                  stored));
    } else if (type instanceof StructType struct) {
      return struct(struct, column, position);
    } else if (type instanceof ArrayType list) {
      Field item = child(list.elementType(), column, position, 0);
      return new Field(
          TypeMerging.list(item.type()), (parent, at) -> items(item, parent.getArray(at)));
    } else if (type instanceof MapType map) {
      Field key = child(map.keyType(), column, position, 0);
      Field value = child(map.valueType(), column, position, 1);
      return new Field(
          TypeMerging.map(key.type(), value.type()),
          (parent, at) -> {
            MapData entries = parent.getMap(at);
            return TypedValues.map(
                items(key, entries.keyArray()), items(value, entries.valueArray()));
          });
    }
    return primitive(type, column);
  }

  private Field primitive(DataType type, String column) {
    return switch (type.typeName()) {
      case "void" -> new Field(Types.UnknownType.get(), (parent, at) -> null);
      case "boolean" -> new Field(Types.BooleanType.get(), SpecializedGetters::getBoolean);
      case "byte" -> new Field(Types.IntegerType.get(), (parent, at) -> (int) parent.getByte(at));
      case "short" -> new Field(Types.IntegerType.get(), (parent, at) -> (int) parent.getShort(at));
      case "integer" -> new Field(Types.IntegerType.get(), SpecializedGetters::getInt);
      case "long" -> new Field(Types.LongType.get(), SpecializedGetters::getLong);
      case "float" -> new Field(Types.FloatType.get(), SpecializedGetters::getFloat);
      case "double" -> new Field(Types.DoubleType.get(), SpecializedGetters::getDouble);
      case "date" -> new Field(Types.DateType.get(), SpecializedGetters::getInt);
      case "timestamp" -> new Field(Types.TimestampType.withZone(), SpecializedGetters::getLong);
      case "timestamp_ntz" ->
          new Field(Types.TimestampType.withoutZone(), SpecializedGetters::getLong);
      case "binary" -> new Field(Types.BinaryType.get(), this::bytes);
      // A variant prints as JSON.
      case VARIANT ->
          new Field(Types.StringType.get(), (parent, at) -> parent.get(at, type).toString());
      default ->
          new Field(
              Types.UnknownType.get(),
              (parent, at) -> {
                throw new BadFileException(
                    new HoldReason(
                        builder.line(),
                        column,
                        "Column %s has values of Spark's type %s, which Iceberg cannot store. Leave the column out with drop_columns, or use firn's reader."
                            .formatted(column, type.simpleString())));
              });
    };
  }

  private Field child(DataType type, String column, List<Integer> parent, int index) {
    values.requireDepth(parent.size());
    return of(type, column, GuessedTypes.child(parent, index));
  }

  private Field struct(StructType struct, String column, List<Integer> position) {
    if (struct.isEmpty()) { // Iceberg tables cannot store a struct without fields.
      return new Field(Types.StringType.get(), (parent, at) -> "{}");
    }
    List<Field> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      fields.add(child(field.dataType(), column, position, fields.size()));
    }
    return new Field(
        TypeMerging.struct(List.of(struct.fieldNames()), fields.stream().map(Field::type).toList()),
        (parent, at) -> {
          InternalRow row = parent.getStruct(at, fields.size());
          @Nullable Object[] all = new Object[fields.size()];
          for (int i = 0; i < all.length; i++) {
            all[i] = fields.get(i).at(row, i);
          }
          return all;
        });
  }

  private List<@Nullable Object> items(Field item, ArrayData array) {
    values.countItems(array.numElements());
    List<@Nullable Object> items = new ArrayList<>(array.numElements());
    for (int i = 0; i < array.numElements(); i++) {
      items.add(item.at(array, i));
    }
    return items;
  }

  private byte[] bytes(SpecializedGetters parent, int ordinal) {
    byte[] bytes = parent.getBinary(ordinal);
    values.countBytes(bytes.length);
    return bytes;
  }

  private String text(SpecializedGetters parent, int ordinal, String column) {
    byte[] bytes = parent.getUTF8String(ordinal).getBytes();
    values.countBytes(bytes.length);
    String text = values.text(bytes, column);
    sawReplacement |= text.indexOf('\ufffd') >= 0;
    // Some data sources, such as binaryFile, give the file's path as a value.
    return text.equals(pathAndUrl.getKey()) ? pathAndUrl.getValue() : text;
  }
}
