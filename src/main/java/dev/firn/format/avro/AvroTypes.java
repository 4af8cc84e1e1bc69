package dev.firn.format.avro;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.Durations;
import dev.firn.format.spi.TableField;
import dev.firn.format.spi.TypedValues;
import dev.firn.schema.value.MapValue;
import dev.firn.schema.value.TypeMerging;
import dev.firn.util.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.commons.io.function.IOFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Maps each Avro type to an Iceberg type that can store all its values, and builds the reader for
 * those values.
 *
 * <p>Many methods take a {@link TableField} named {@code into}, which says what type the table
 * already has for the value. An Avro duration is read as text, unless the table's type cannot store
 * text.
 */
final class AvroTypes {
  /**
   * The limit on the size of the expanded schema. A named type can be referred to many times, so a
   * short schema can expand to a huge one.
   */
  private static final int MAX_TYPES = 200_000;

  private static final Type STRING = Types.StringType.get();

  private final TypedValues values;

  /** The record types whose readers are being built, which is how a recursive type is detected. */
  private final Deque<Schema> recordsInProgress = new ArrayDeque<>();

  private int depth;
  private int types;

  AvroTypes(TypedValues values) {
    this.values = values;
  }

  /**
   * Returns the reader for a file's schema. If the schema is a record, its fields are the file's
   * columns. Any other schema is loaded into a single column named {@code value}.
   */
  AvroFieldReader topLevel(Schema schema) {
    Map<String, Type> columns = new LinkedHashMap<>();
    // A union of the record with null is read as the record.
    for (Schema branch : schema.isUnion() ? schema.getTypes() : List.of(schema)) {
      if (branch.getType() == Schema.Type.RECORD) {
        for (Schema.Field field : branch.getFields()) {
          Type type = values.columnFor(field.name()).type();
          columns.put(field.name(), type == null ? STRING : type);
        }
      }
    }
    TableField value = values.columnFor("value");
    return of(
        schema, "value", columns.isEmpty() ? value : value.withType(TypeMerging.struct(columns)));
  }

  private AvroFieldReader of(Schema schema, String name, TableField into) {
    if (++types > MAX_TYPES) {
      throw BadFileException.of(
          "The Avro schema has more than %s fields in all. %s"
              .formatted(Words.number(MAX_TYPES), BadFileException.FIX_OR_EXCLUDE));
    }
    return switch (schema.getType()) {
      case NULL -> new AvroFieldReader(Types.UnknownType.get(), in -> null);
      case BOOLEAN -> new AvroFieldReader(Types.BooleanType.get(), BinaryDecoder::readBoolean);
      case FLOAT -> new AvroFieldReader(Types.FloatType.get(), BinaryDecoder::readFloat);
      case DOUBLE -> new AvroFieldReader(Types.DoubleType.get(), BinaryDecoder::readDouble);
      case INT -> ofInt(logicalType(schema), name);
      case LONG -> ofLong(logicalType(schema), name);
      case STRING -> new AvroFieldReader(STRING, in -> values.text(bytes(in, in.readLong()), name));
      case ENUM -> new AvroFieldReader(STRING, in -> schema.getEnumSymbols().get(in.readEnum()));
      case BYTES, FIXED -> ofBytes(schema, into);
      case UNION -> union(schema, name, into);
      case RECORD, ARRAY, MAP -> nested(schema, name, into);
    };
  }

  /**
   * Returns the name of the schema's logical type, or "null" if it has none. Names are used because
   * older Avro libraries have no classes for the newer logical types.
   */
  private static String logicalType(Schema schema) {
    return String.valueOf(schema.getProp("logicalType"));
  }

  private AvroFieldReader ofInt(String logical, String name) {
    return switch (logical) {
      case "date" ->
          new AvroFieldReader(Types.DateType.get(), in -> values.day(in.readInt(), name));
      case "time-millis" ->
          new AvroFieldReader(STRING, in -> Durations.timeOfDay(in.readInt(), TypedValues.MILLIS));
      default -> new AvroFieldReader(Types.IntegerType.get(), BinaryDecoder::readInt);
    };
  }

  private AvroFieldReader ofLong(String logical, String name) {
    if (logical.equals("time-micros")) {
      return new AvroFieldReader(
          STRING, in -> Durations.timeOfDay(in.readLong(), TypedValues.MICROS));
    }
    long unit =
        switch (logical) {
          case "timestamp-millis", "local-timestamp-millis" -> TypedValues.MILLIS;
          case "timestamp-micros", "local-timestamp-micros" -> TypedValues.MICROS;
          case "timestamp-nanos", "local-timestamp-nanos" -> TypedValues.NANOS;
          default -> 0;
        };
    return unit == 0
        ? new AvroFieldReader(Types.LongType.get(), BinaryDecoder::readLong)
        : new AvroFieldReader(
            logical.startsWith("local") ? TimestampType.withoutZone() : TimestampType.withZone(),
            in -> values.timestamp(in.readLong(), unit, name));
  }

  private AvroFieldReader ofBytes(Schema schema, TableField into) {
    boolean fixed = schema.getType() == Schema.Type.FIXED;
    IOFunction<BinaryDecoder, byte[]> bytes =
        in -> bytes(in, fixed ? schema.getFixedSize() : in.readLong());
    if (logicalType(schema).equals("decimal")
        && schema.getObjectProp("precision") instanceof Integer precision) {
      int scale = schema.getObjectProp("scale") instanceof Integer given ? given : 0;
      Type type = TypedValues.decimalType(precision, scale);
      return new AvroFieldReader(
          type,
          in -> TypedValues.decimal(new BigDecimal(new BigInteger(bytes.apply(in)), scale), type));
    }
    if (fixed
        && logicalType(schema).equals("duration")
        && schema.getFixedSize() == Durations.INTERVAL_SIZE
        && values.mayBeText(into)) {
      return new AvroFieldReader(STRING, in -> Durations.interval(bytes.apply(in)));
    }
    return fixed && logicalType(schema).equals("uuid") && schema.getFixedSize() == 2 * Long.BYTES
        ? new AvroFieldReader(STRING, in -> TypedValues.uuid(bytes.apply(in)))
        : new AvroFieldReader(Types.BinaryType.get(), bytes::apply);
  }

  private byte[] bytes(BinaryDecoder in, long length) throws IOException {
    byte[] bytes = new byte[values.countBytes(length)];
    in.readFixed(bytes);
    return bytes;
  }

  /**
   * Returns the reader for a union. A union with one non-null branch has that branch's type. As in
   * Spark, int with long becomes long, float with double becomes double, and any other union
   * becomes a struct with one field for each non-null branch.
   */
  private AvroFieldReader union(Schema schema, String name, TableField into) {
    List<Schema> notNull =
        schema.getTypes().stream().filter(branch -> !branch.isNullable()).toList();
    List<AvroFieldReader> branches =
        schema.getTypes().stream()
            .map(
                branch ->
                    of(
                        branch,
                        name,
                        notNull.size() > 1 ? into.field("member" + notNull.indexOf(branch)) : into))
            .toList();
    List<AvroFieldReader> members =
        branches.stream().filter(branch -> !TypeMerging.isUnknown(branch.type())).toList();
    List<Type> kinds = members.stream().map(AvroFieldReader::type).toList();
    AvroFieldReader.Decoding any = in -> branches.get(in.readIndex()).reader().read(in);
    if (members.size() <= 1) {
      return new AvroFieldReader(members.isEmpty() ? Types.UnknownType.get() : kinds.get(0), any);
    }
    if (Set.of(Types.IntegerType.get(), Types.LongType.get()).containsAll(kinds)) {
      return new AvroFieldReader(
          Types.LongType.get(),
          in -> any.read(in) instanceof Number whole ? whole.longValue() : null);
    }
    if (Set.of(Types.FloatType.get(), Types.DoubleType.get()).containsAll(kinds)) {
      return new AvroFieldReader(
          Types.DoubleType.get(),
          in -> any.read(in) instanceof Number real ? real.doubleValue() : null);
    }
    return new AvroFieldReader(
        TypedValues.unionType(kinds),
        in -> {
          AvroFieldReader branch = branches.get(in.readIndex());
          Object value = branch.reader().read(in);
          if (value == null) {
            return null;
          }
          Object[] fields = new Object[members.size()];
          fields[members.indexOf(branch)] = value;
          return fields;
        });
  }

  private AvroFieldReader nested(Schema schema, String name, TableField into) {
    values.requireDepth(depth++);
    AvroFieldReader value =
        switch (schema.getType()) {
          case ARRAY -> list(of(schema.getElementType(), name, into.element()));
          case MAP -> map(of(schema.getValueType(), name, into.value()), name);
          default -> record(schema, into);
        };
    depth--;
    return value;
  }

  /**
   * Returns the reader for a record. Iceberg tables have neither recursive types nor structs
   * without fields, so a record that occurs inside itself, or that has no fields, is loaded as JSON
   * text.
   */
  private AvroFieldReader record(Schema schema, TableField into) {
    if (schema.getFields().isEmpty()
        || recordsInProgress.stream()
            .anyMatch(outer -> outer.getFullName().equals(schema.getFullName()))) {
      GenericDatumReader<Object> generic = new GenericDatumReader<>(schema);
      return new AvroFieldReader(
          STRING,
          in -> {
            String json = GenericData.get().toString(generic.read(null, in));
            values.countBytes(json.length());
            return json;
          });
    }
    recordsInProgress.push(schema);
    List<AvroFieldReader> fields =
        schema.getFields().stream()
            .map(field -> of(field.schema(), field.name(), into.field(field.name())))
            .toList();
    recordsInProgress.pop();
    return new AvroFieldReader(
        TypeMerging.struct(
            schema.getFields().stream().map(Schema.Field::name).toList(),
            fields.stream().map(AvroFieldReader::type).toList()),
        in -> {
          @Nullable Object[] struct = new Object[fields.size()];
          for (int i = 0; i < struct.length; i++) {
            struct[i] = fields.get(i).reader().read(in);
          }
          return struct;
        });
  }

  private AvroFieldReader list(AvroFieldReader item) {
    return new AvroFieldReader(
        TypeMerging.list(item.type()),
        in -> {
          List<@Nullable Object> items = new ArrayList<>();
          for (long count = in.readArrayStart(); count != 0; count = in.arrayNext()) {
            values.countItems(count);
            for (long i = 0; i < count; i++) {
              items.add(item.reader().read(in));
            }
          }
          return items;
        });
  }

  private AvroFieldReader map(AvroFieldReader item, String name) {
    return new AvroFieldReader(
        TypeMerging.map(STRING, item.type()),
        in -> {
          MapValue entries = new MapValue(new ArrayList<>(), new ArrayList<>());
          for (long count = in.readMapStart(); count != 0; count = in.mapNext()) {
            values.countItems(count);
            for (long i = 0; i < count; i++) {
              entries.keys().add(values.text(bytes(in, in.readLong()), name));
              entries.values().add(item.reader().read(in));
            }
          }
          return entries;
        });
  }
}
