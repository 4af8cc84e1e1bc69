package dev.firn.write.parquet;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * Maps a table's schema to Parquet's, by the appendix of Iceberg's specification. Iceberg's own
 * mapping returns the classes of its shaded copy of Parquet.
 */
final class ParquetSchema {
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  private ParquetSchema() {}

  static MessageType of(Schema table) {
    return new MessageType("table", fields(table.columns()));
  }

  private static List<Type> fields(List<NestedField> fields) {
    return fields.stream().map(ParquetSchema::field).toList();
  }

  private static Type field(NestedField field) {
    Type.Repetition repetition =
        field.isOptional() ? Type.Repetition.OPTIONAL : Type.Repetition.REQUIRED;
    String name = AvroSchemaUtil.makeCompatibleName(field.name());
    if (field.type().isPrimitiveType()) {
      return primitive(field, repetition).id(field.fieldId()).named(name);
    }
    Type[] children = fields(field.type().asNestedType().fields()).toArray(Type[]::new);
    var group = Types.buildGroup(repetition).id(field.fieldId());
    return (switch (field.type().typeId()) {
          case LIST ->
              group
                  .as(LogicalTypeAnnotation.listType())
                  .addField(Types.repeatedGroup().addFields(children).named("list"));
          case MAP ->
              group
                  .as(LogicalTypeAnnotation.mapType())
                  .addField(Types.repeatedGroup().addFields(children).named("key_value"));
          default -> group.addFields(children);
        })
        .named(name);
  }

  private static Types.PrimitiveBuilder<PrimitiveType> primitive(
      NestedField field, Type.Repetition repetition) {
    return switch (field.type().typeId()) {
      case BOOLEAN -> Types.primitive(PrimitiveTypeName.BOOLEAN, repetition);
      case INTEGER -> Types.primitive(PrimitiveTypeName.INT32, repetition);
      case LONG -> Types.primitive(PrimitiveTypeName.INT64, repetition);
      case FLOAT -> Types.primitive(PrimitiveTypeName.FLOAT, repetition);
      case DOUBLE -> Types.primitive(PrimitiveTypeName.DOUBLE, repetition);
      case DATE ->
          Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.dateType());
      case TIMESTAMP ->
          Types.primitive(PrimitiveTypeName.INT64, repetition)
              .as(
                  LogicalTypeAnnotation.timestampType(
                      ((TimestampType) field.type()).shouldAdjustToUTC(),
                      LogicalTypeAnnotation.TimeUnit.MICROS));
      case STRING ->
          Types.primitive(PrimitiveTypeName.BINARY, repetition)
              .as(LogicalTypeAnnotation.stringType());
      case BINARY -> Types.primitive(PrimitiveTypeName.BINARY, repetition);
      case DECIMAL -> decimal((DecimalType) field.type(), repetition);
      default -> throw new IllegalArgumentException("The page writer cannot write " + field);
    };
  }

  private static Types.PrimitiveBuilder<PrimitiveType> decimal(
      DecimalType type, Type.Repetition repetition) {
    var stored =
        type.precision() > LONG_DIGITS
            ? Types.primitive(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, repetition)
                .length(TypeUtil.decimalRequiredBytes(type.precision()))
            : Types.primitive(
                type.precision() > INT_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32,
                repetition);
    return stored.as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
  }
}
