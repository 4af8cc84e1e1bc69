package dev.firn.read.spark;

import dev.firn.format.spi.TableField;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Corrects the types that Spark infers from one file's values, where the stream's other files would
 * have led it to another type.
 *
 * <p>Spark calls a field without values a string. An instance finds those fields, so that they do
 * not make a string of a field that has numbers in other files. A field is identified by its
 * position at each level, in which a list's items have position 0.
 */
final class GuessedTypes {
  private final StructType schema;
  private final Set<List<Integer>> withoutValues = new HashSet<>();

  /** Starts with every string field whose type the table does not already decide. */
  GuessedTypes(StructType schema, TargetSchema target) {
    this.schema = schema;
    for (int i = 0; i < schema.size(); i++) {
      StructField field = schema.fields()[i];
      if (target.isRead(TableField.of(field.name(), target).column())) {
        addStrings(field.dataType(), TableField.of(field.name(), target), List.of(i));
      }
    }
  }

  static boolean appliesTo(ReadSettings.Spark reader) {
    return switch (reader.format()) {
      case "csv" -> reader.isOn("inferSchema");
      case "json" -> !reader.isOn("primitivesAsString");
      case "xml" -> !reader.options().containsKey("inferSchema") || reader.isOn("inferSchema");
      default -> false;
    };
  }

  /** Returns the schema with a string wherever the table has one, so that 007 does not become 7. */
  static StructType keepingText(StructType schema, TargetSchema target) {
    return keepingText(schema, name -> TableField.of(name, target));
  }

  private static StructType keepingText(StructType struct, Function<String, TableField> into) {
    return new StructType(
        Stream.of(struct.fields())
            .map(
                field ->
                    new StructField(
                        field.name(),
                        keepingText(field.dataType(), into.apply(field.name())),
                        field.nullable(),
                        field.metadata()))
            .toArray(StructField[]::new));
  }

  private static DataType keepingText(DataType type, TableField into) {
    if (type instanceof StructType struct) {
      return keepingText(struct, into::field);
    }
    if (type instanceof ArrayType list) {
      return new ArrayType(keepingText(list.elementType(), into.element()), list.containsNull());
    }
    Type inTable = into.type();
    boolean isText = inTable != null && inTable.typeId() == Type.TypeID.STRING;
    // A variant was asked for with an option, and not guessed.
    return isText && !type.typeName().equals(SparkTypes.VARIANT) ? DataTypes.StringType : type;
  }

  /** Returns the position of a struct's field, or of a list's items. */
  static List<Integer> child(List<Integer> parent, int index) {
    return Stream.concat(parent.stream(), Stream.of(index)).toList();
  }

  private void addStrings(DataType type, TableField into, List<Integer> position) {
    if (type instanceof StructType struct) {
      for (int i = 0; i < struct.size(); i++) {
        StructField field = struct.fields()[i];
        addStrings(field.dataType(), into.field(field.name()), child(position, i));
      }
    } else if (type instanceof ArrayType list) {
      addStrings(list.elementType(), into.element(), child(position, 0));
    } else if (type instanceof StringType && into.type() == null) {
      withoutValues.add(position);
    }
  }

  void add(InternalRow row) {
    withoutValues.removeIf(
        position ->
            hasValue(
                row, position.get(0), schema.fields()[position.get(0)].dataType(), position, 1));
  }

  /** Returns the string fields that have had no value in any row so far. */
  Set<List<Integer>> withoutValues() {
    return withoutValues;
  }

  private static boolean hasValue(
      SpecializedGetters parent, int ordinal, DataType type, List<Integer> position, int depth) {
    if (parent.isNullAt(ordinal)) {
      return false;
    }
    if (type instanceof StructType struct) {
      int field = position.get(depth);
      return hasValue(
          parent.getStruct(ordinal, struct.size()),
          field,
          struct.fields()[field].dataType(),
          position,
          depth + 1);
    }
    if (type instanceof ArrayType list) {
      ArrayData items = parent.getArray(ordinal);
      for (int i = 0; i < items.numElements(); i++) {
        if (hasValue(items, i, list.elementType(), position, depth + 1)) {
          return true;
        }
      }
      return false;
    }
    return true;
  }
}
