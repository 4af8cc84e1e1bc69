package dev.firn.format.orc;

import dev.firn.format.spi.TypedField;
import dev.firn.format.spi.TypedValues;
import dev.firn.schema.value.TypeMerging;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * Maps each ORC type to an Iceberg type that can store all its values, and builds the reader for
 * those values.
 *
 * @param column the name of the top-level column that is being mapped, for use in messages
 */
record OrcTypes(TypedValues values, String column) {
  /** Reads a value that is known not to be null from a column vector. */
  @FunctionalInterface
  interface ValueReader {
    Object read(ColumnVector vector, int row);
  }

  /**
   * Reads the values of one ORC type, such as a column or the items of a list.
   *
   * @param type the Iceberg type of the values
   */
  record FieldReader(Type type, ValueReader cell) {
    /** Returns the value at a row of the vector, or null if the row is null. */
    @Nullable Object at(ColumnVector vector, int row) {
      int at = vector.isRepeating ? 0 : row;
      return !vector.noNulls && vector.isNull[at] ? null : cell.read(vector, at);
    }
  }

  /** Passes a value that is known not to be null from a column vector to its field. */
  @FunctionalInterface
  interface ValueMover {
    void move(ColumnVector vector, int row);
  }

  /** Returns the mover for a top-level column, which makes no object of most primitive values. */
  ValueMover mover(TypeDescription orc, FieldReader reader, TypedField to) {
    ValueMover asObject = (vector, row) -> to.put(reader.cell().read(vector, row));
    return switch (orc.getCategory()) {
      case BOOLEAN -> (vector, row) -> to.putBits(longAt(vector, row) != 0 ? 1 : 0);
      case BYTE, SHORT, INT -> (vector, row) -> to.putBits(intAt(vector, row));
      case LONG -> (vector, row) -> to.putBits(longAt(vector, row));
      case FLOAT ->
          (vector, row) -> to.putBits(Float.floatToRawIntBits((float) doubleAt(vector, row)));
      case DOUBLE -> (vector, row) -> to.putBits(Double.doubleToRawLongBits(doubleAt(vector, row)));
      case DATE -> (vector, row) -> to.putBits(values.day(longAt(vector, row), column));
      case TIMESTAMP, TIMESTAMP_INSTANT -> (vector, row) -> to.putBits(timestamp(vector, row));
      case STRING, CHAR, VARCHAR, BINARY ->
          (vector, row) -> {
            BytesColumnVector all = (BytesColumnVector) vector;
            if (all.length[row] > 0) {
              to.putBytes(all.vector[row], all.start[row], all.length[row]);
            } else {
              asObject.move(vector, row); // An empty value may have no array.
            }
          };
      case DECIMAL ->
          reader.type() instanceof DecimalType type
              ? decimalMover(type.scale(), to, asObject)
              : asObject;
      default -> asObject;
    };
  }

  private static ValueMover decimalMover(int scale, TypedField to, ValueMover asObject) {
    return (vector, row) -> {
      HiveDecimalWritable value = ((DecimalColumnVector) vector).vector[row];
      if (value.isSet()
          && value.scale() <= scale
          && value.precision() - value.scale() + scale <= TypeDescription.MAX_DECIMAL64_PRECISION) {
        to.putBits(value.serialize64(scale));
      } else {
        asObject.move(vector, row);
      }
    };
  }

  /** Returns the reader for an ORC type. {@code depth} is 1 for a top-level column. */
  FieldReader of(TypeDescription orc, int depth) {
    return switch (orc.getCategory()) {
      case BOOLEAN ->
          new FieldReader(Types.BooleanType.get(), (vector, row) -> longAt(vector, row) != 0);
      case BYTE, SHORT, INT -> new FieldReader(Types.IntegerType.get(), OrcTypes::intAt);
      case LONG ->
          new FieldReader(
              isSparkTimestampNtz(orc) ? TimestampType.withoutZone() : Types.LongType.get(),
              OrcTypes::longAt);
      case FLOAT ->
          new FieldReader(Types.FloatType.get(), (vector, row) -> (float) doubleAt(vector, row));
      case DOUBLE -> new FieldReader(Types.DoubleType.get(), OrcTypes::doubleAt);
      case STRING, CHAR, VARCHAR ->
          new FieldReader(
              Types.StringType.get(), (vector, row) -> values.text(bytes(vector, row), column));
      case DATE ->
          new FieldReader(
              Types.DateType.get(), (vector, row) -> values.day(longAt(vector, row), column));
      case TIMESTAMP -> new FieldReader(TimestampType.withoutZone(), this::timestamp);
      case TIMESTAMP_INSTANT -> new FieldReader(TimestampType.withZone(), this::timestamp);
      case DECIMAL -> decimal(TypedValues.decimalType(orc.getPrecision(), orc.getScale()));
      case STRUCT, LIST, MAP, UNION -> nested(orc, depth);
      default ->
          new FieldReader(Types.BinaryType.get(), this::bytes); // Binary, and geometry in WKB.
    };
  }

  /** Returns whether a long column is Spark's TIMESTAMP_NTZ, which Spark stores as microseconds. */
  private static boolean isSparkTimestampNtz(TypeDescription orc) {
    return "timestamp_ntz".equals(orc.getAttributeValue("spark.sql.catalyst.type"));
  }

  private static int intAt(ColumnVector vector, int row) {
    return Math.toIntExact(longAt(vector, row));
  }

  private static long longAt(ColumnVector vector, int row) {
    return ((LongColumnVector) vector).vector[row];
  }

  private static double doubleAt(ColumnVector vector, int row) {
    return ((DoubleColumnVector) vector).vector[row];
  }

  private byte[] bytes(ColumnVector vector, int row) {
    BytesColumnVector all = (BytesColumnVector) vector;
    int length = values.countBytes(all.length[row]);
    return length == 0
        ? new byte[0]
        : Arrays.copyOfRange(all.vector[row], all.start[row], all.start[row] + length);
  }

  private long timestamp(ColumnVector vector, int row) {
    TimestampColumnVector times = (TimestampColumnVector) vector;
    // The time field is in milliseconds and includes the whole milliseconds of the nanos field, so
    // those are subtracted first. Arrow writes negative nanos for times before 1970.
    long seconds = Math.floorDiv(times.time[row] - times.nanos[row] / 1_000_000, 1000);
    return Math.multiplyExact(seconds, 1_000_000)
        + values.micros(times.nanos[row], TypedValues.NANOS, column);
  }

  private static FieldReader decimal(Type type) {
    return new FieldReader(
        type,
        (vector, row) ->
            TypedValues.decimal(
                ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue(),
                type));
  }

  private FieldReader nested(TypeDescription orc, int depth) {
    values.requireDepth(depth);
    List<FieldReader> parts =
        orc.getChildren().stream().map(child -> of(child, depth + 1)).toList();
    List<Type> types = parts.stream().map(FieldReader::type).toList();
    if (parts.isEmpty()) { // Iceberg tables cannot store a struct without fields.
      return new FieldReader(Types.StringType.get(), (vector, row) -> "{}");
    }
    return switch (orc.getCategory()) {
      case LIST ->
          new FieldReader(
              TypeMerging.list(types.get(0)),
              (vector, row) -> {
                ListColumnVector lists = (ListColumnVector) vector;
                return items(parts.get(0), lists.child, lists.offsets[row], lists.lengths[row]);
              });
      case MAP ->
          new FieldReader(
              TypeMerging.map(types.get(0), types.get(1)),
              (vector, row) -> {
                MapColumnVector maps = (MapColumnVector) vector;
                return TypedValues.map(
                    items(parts.get(0), maps.keys, maps.offsets[row], maps.lengths[row]),
                    items(parts.get(1), maps.values, maps.offsets[row], maps.lengths[row]));
              });
      case UNION ->
          new FieldReader(
              TypedValues.unionType(types),
              (vector, row) -> {
                UnionColumnVector union = (UnionColumnVector) vector;
                @Nullable Object[] members = new Object[parts.size()];
                members[union.tags[row]] =
                    parts.get(union.tags[row]).at(union.fields[union.tags[row]], row);
                return members;
              });
      default ->
          new FieldReader(
              TypeMerging.struct(orc.getFieldNames(), types),
              (vector, row) -> {
                @Nullable Object[] struct = new Object[parts.size()];
                for (int i = 0; i < struct.length; i++) {
                  struct[i] = parts.get(i).at(((StructColumnVector) vector).fields[i], row);
                }
                return struct;
              });
    };
  }

  private List<@Nullable Object> items(
      FieldReader item, ColumnVector vector, long offset, long length) {
    values.countItems(length);
    List<@Nullable Object> items = new ArrayList<>();
    for (long i = offset; i < offset + length; i++) {
      items.add(item.at(vector, Math.toIntExact(i)));
    }
    return items;
  }
}
