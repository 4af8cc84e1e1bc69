package dev.firn.format.spi;

import dev.firn.schema.infer.PlainTypedReader;
import dev.firn.vector.LongVector;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * Receives the values of one primitive field as a format such as Parquet decodes them. A value that
 * plainly fits its column goes straight into the column's vector. Any other value becomes an object
 * for the record that the format passes on, and so meets the column's rules.
 */
public final class TypedField {
  private final TypedValues values;
  private final String name;
  private final Type type;
  private final Consumer<Object> objects;
  private final CurrentRow row;
  private final @Nullable PlainTypedReader plain;

  TypedField(
      TypedValues values,
      String name,
      Type type,
      Consumer<Object> objects,
      CurrentRow row,
      @Nullable PlainTypedReader plain) {
    this.values = values;
    this.name = name;
    this.type = type;
    this.objects = objects;
    this.row = row;
    this.plain = plain;
  }

  /** Adds a value that is given as a {@link LongVector} of the field's type would store it. */
  public void putBits(long bits) {
    if (plain == null || row.hasSharedColumns || !plain.read(bits, row.position)) {
      putBoxed(bits);
    }
  }

  private void putBoxed(long bits) {
    objects.accept(
        type instanceof DecimalType decimal
            ? TypedValues.decimal(BigDecimal.valueOf(bits, decimal.scale()), type)
            : LongVector.boxed(type.typeId(), bits));
  }

  /** Adds a string in UTF-8, or a binary value. The bytes are copied. */
  public void putBytes(byte[] bytes, int start, int length) {
    put(bytes, start, length, plain != null && plain.isPlain(bytes, start, length));
  }

  /** Adds a value for which {@link #isPlain} has returned true, such as a dictionary's entry. */
  public void putPlainBytes(byte[] value) {
    put(value, 0, value.length, true);
  }

  private void put(byte[] bytes, int start, int length, boolean isPlain) {
    values.countBytes(length);
    if (isPlain && plain != null && !row.hasSharedColumns) {
      plain.readPlain(bytes, start, length, row.position);
    } else {
      byte[] copy = Arrays.copyOfRange(bytes, start, start + length);
      objects.accept(type.typeId() == Type.TypeID.STRING ? values.text(copy, name) : copy);
    }
  }

  /** Returns whether a string or a binary value needs none of the column's rules. */
  public boolean isPlain(byte[] value) {
    return plain != null && plain.isPlain(value, 0, value.length);
  }

  /** Adds a value of the class that firn's converters return for the field's type. */
  public void put(Object value) {
    objects.accept(value);
  }
}
