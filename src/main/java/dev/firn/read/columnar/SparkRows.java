package dev.firn.read.columnar;

import dev.firn.vector.BytesVector;
import dev.firn.vector.DecimalVector;
import dev.firn.vector.ListVector;
import dev.firn.vector.LongVector;
import dev.firn.vector.StructVector;
import dev.firn.vector.ValueVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Copies values from Spark's rows into firn's vectors. */
public final class SparkRows {
  private SparkRows() {}

  /**
   * Copies one field of a row, or one item of an array, to a row of a vector that is still null.
   */
  public static void copy(SpecializedGetters from, int ordinal, ValueVector to, int row) {
    if (from.isNullAt(ordinal)) {
      return;
    }
    switch (to.typeId()) {
      case LONG, TIMESTAMP -> ((LongVector) to).putLong(row, from.getLong(ordinal));
      case INTEGER, DATE -> ((LongVector) to).putLong(row, from.getInt(ordinal));
      case DOUBLE ->
          ((LongVector) to).putLong(row, Double.doubleToLongBits(from.getDouble(ordinal)));
      case STRING, UUID -> copyString(from, ordinal, (BytesVector) to, row);
      default -> copyRarerType(from, ordinal, to, row);
    }
  }

  /**
   * Copies a string. From an {@link UnsafeRow}, which is what Spark hands to a writer, the bytes
   * are taken directly: since Spark 4, making a {@link UTF8String} costs several memory fences,
   * which is more than parsing the value did.
   */
  private static void copyString(SpecializedGetters from, int ordinal, BytesVector to, int row) {
    if (from instanceof UnsafeRow fields && fields.getBaseObject() instanceof byte[] bytes) {
      long offsetAndSize = fields.getLong(ordinal);
      long start =
          fields.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET + (offsetAndSize >> Integer.SIZE);
      to.putBytesOrRepeat(row, bytes, (int) start, (int) offsetAndSize);
    } else {
      byte[] bytes = from.getUTF8String(ordinal).getBytes();
      to.putBytesOrRepeat(row, bytes, 0, bytes.length);
    }
  }

  private static void copyRarerType(SpecializedGetters from, int ordinal, ValueVector to, int row) {
    switch (to.typeId()) {
      case BOOLEAN -> ((LongVector) to).putLong(row, from.getBoolean(ordinal) ? 1 : 0);
      case FLOAT -> ((LongVector) to).putLong(row, Float.floatToIntBits(from.getFloat(ordinal)));
      case DECIMAL -> copyDecimal(from, ordinal, (DecimalVector) to, row);
      case STRUCT -> {
        InternalRow struct = from.getStruct(ordinal, to.children().size());
        ((StructVector) to).putStruct(row);
        for (int i = 0; i < to.children().size(); i++) {
          copy(struct, i, to.children().get(i), row);
        }
      }
      case LIST -> {
        ArrayData list = from.getArray(ordinal);
        copyAll(list, to.children().get(0), ((ListVector) to).putList(row, list.numElements()));
      }
      case MAP -> {
        MapData map = from.getMap(ordinal);
        int first = ((ListVector) to).putList(row, map.numElements());
        copyAll(map.keyArray(), to.children().get(0), first);
        copyAll(map.valueArray(), to.children().get(1), first);
      }
      case VARIANT -> ((StructVector) to).putFields(row, Variants.fieldsOf(from, ordinal));
      default -> to.put(row, from.getBinary(ordinal));
    }
  }

  private static void copyDecimal(SpecializedGetters from, int ordinal, DecimalVector to, int row) {
    int precision = to.type().precision();
    Decimal value = from.getDecimal(ordinal, precision, to.type().scale());
    if (precision <= Decimal.MAX_LONG_DIGITS() && value.scale() == to.type().scale()) {
      to.putUnscaled(row, value.toUnscaledLong());
    } else {
      to.put(row, value.toJavaBigDecimal());
    }
  }

  private static void copyAll(ArrayData items, ValueVector to, int first) {
    for (int i = 0; i < items.numElements(); i++) {
      copy(items, i, to, first + i);
    }
  }
}
