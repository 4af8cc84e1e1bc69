package dev.firn.read.columnar;

import dev.firn.vector.BytesVector;
import dev.firn.vector.DecimalVector;
import dev.firn.vector.ListVector;
import dev.firn.vector.LongVector;
import dev.firn.vector.ValueVector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Shows one of firn's vectors to Spark, without copying it. */
public final class SparkVector extends ColumnVector {
  private final ValueVector vector;
  private final SparkVector[] children;

  private final IntSupplier rows;
  private UTF8String lastString = UTF8String.EMPTY_UTF8;
  private int lastStart;
  private int lastGeneration;

  private SparkVector(DataType type, ValueVector vector, IntSupplier rows) {
    super(type);
    this.rows = rows;
    IntSupplier childRows = vector instanceof ListVector lists ? lists::itemCount : rows;
    this.vector = vector;
    this.children =
        IntStream.range(0, vector.children().size())
            .mapToObj(i -> new SparkVector(childType(type, i), vector.children().get(i), childRows))
            .toArray(SparkVector[]::new);
  }

  /** Returns a batch that shows these vectors. The caller sets its number of rows. */
  public static ColumnarBatch batchOf(StructType schema, List<ValueVector> vectors) {
    ColumnVector[] columns = new ColumnVector[vectors.size()];
    ColumnarBatch batch = new ColumnarBatch(columns);
    Arrays.setAll(
        columns,
        i -> new SparkVector(schema.fields()[i].dataType(), vectors.get(i), batch::numRows));
    return batch;
  }

  private static DataType childType(DataType parent, int child) {
    if (parent instanceof StructType struct) {
      return struct.fields()[child].dataType();
    }
    if (parent instanceof MapType map) {
      return child == 0 ? map.keyType() : map.valueType();
    }
    // Spark reads a variant from two binary children.
    return parent instanceof ArrayType array ? array.elementType() : DataTypes.BinaryType;
  }

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, rows.getAsInt()).filter(vector::isNull).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return vector.isNull(row);
  }

  @Override
  public long getLong(int row) {
    return ((LongVector) vector).getLong(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) getLong(row);
  }

  @Override
  public int getInt(int row) {
    return (int) getLong(row);
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    DecimalVector decimals = (DecimalVector) vector;
    return precision <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(decimals.getLong(row), precision, scale)
        : Decimal.apply(decimals.get(row), precision, scale);
  }

  /**
   * Returns the same object for rows that share their bytes, because a new one is costly since
   * Spark 4.
   */
  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    BytesVector strings = (BytesVector) vector;
    if (strings.start(row) != lastStart
        || strings.length(row) != lastString.numBytes()
        || strings.generation() != lastGeneration) {
      lastStart = strings.start(row);
      lastGeneration = strings.generation();
      lastString = UTF8String.fromBytes(strings.bytes(), lastStart, strings.length(row));
    }
    return lastString;
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : (byte[]) vector.get(row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    ListVector lists = (ListVector) vector;
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], lists.start(row), lists.length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    ListVector maps = (ListVector) vector;
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], maps.start(row), maps.length(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {}
}
