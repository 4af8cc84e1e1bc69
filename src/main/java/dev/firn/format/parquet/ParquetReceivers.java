package dev.firn.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.firn.format.spi.TypedField;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** The converters to which Parquet passes the values of primitive fields. */
final class ParquetReceivers {
  private ParquetReceivers() {}

  /** Passes each value on as an object, whatever its physical type. */
  static final class OfObjects extends PrimitiveConverter {
    private final Consumer<Object> out;

    OfObjects(Consumer<Object> out) {
      this.out = out;
    }

    @Override
    public void addBinary(Binary value) {
      out.accept(value);
    }

    @Override
    public void addInt(int value) {
      out.accept(value);
    }

    @Override
    public void addLong(long value) {
      out.accept(value);
    }
  }

  /** Passes on booleans and numbers as their bits, after converting whole numbers. */
  static final class OfNumbers extends PrimitiveConverter {
    private final TypedField field;
    private final @Nullable LongUnaryOperator convert;

    OfNumbers(TypedField field, @Nullable LongUnaryOperator convert) {
      this.field = field;
      this.convert = convert;
    }

    @Override
    public void addBoolean(boolean value) {
      field.putBits(value ? 1 : 0);
    }

    @Override
    public void addFloat(float value) {
      field.putBits(Float.floatToRawIntBits(value));
    }

    @Override
    public void addDouble(double value) {
      field.putBits(Double.doubleToRawLongBits(value));
    }

    @Override
    public void addInt(int value) {
      addLong(value);
    }

    @Override
    public void addLong(long value) {
      field.putBits(convert == null ? value : convert.applyAsLong(value));
    }
  }

  /** Passes on the bits that a few bytes encode, as those of an INT96 timestamp do. */
  static final class OfEncodedNumbers extends PrimitiveConverter {
    private final TypedField field;
    private final ToLongFunction<Binary> decode;

    OfEncodedNumbers(TypedField field, ToLongFunction<Binary> decode) {
      this.field = field;
      this.decode = decode;
    }

    @Override
    public void addBinary(Binary value) {
      field.putBits(decode.applyAsLong(value));
    }
  }

  /** Passes on decimals that are stored as bytes, and makes an object only of a large one. */
  static final class OfDecimals extends PrimitiveConverter {
    private final TypedField field;
    private final Function<BigInteger, Object> ofLarge;

    OfDecimals(TypedField field, Function<BigInteger, Object> ofLarge) {
      this.field = field;
      this.ofLarge = ofLarge;
    }

    @Override
    public void addBinary(Binary value) {
      ByteBuffer bytes = value.toByteBuffer();
      boolean fits = bytes.hasRemaining();
      long unscaled = fits ? bytes.get() : 0;
      while (fits && bytes.hasRemaining()) {
        fits = unscaled << Byte.SIZE >> Byte.SIZE == unscaled;
        unscaled = unscaled << Byte.SIZE | Byte.toUnsignedInt(bytes.get());
      }
      if (fits) {
        field.putBits(unscaled);
      } else {
        field.put(ofLarge.apply(new BigInteger(value.getBytes())));
      }
    }
  }

  /** Passes on strings and binary values, and checks each plain entry of a dictionary only once. */
  static final class OfBytes extends PrimitiveConverter {
    private final TypedField field;
    private @Nullable Dictionary dictionary;
    private byte[][] plainEntries = {};

    OfBytes(TypedField field) {
      this.field = field;
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The offset and the position are both applied.
    public void addBinary(Binary value) {
      ByteBuffer bytes = value.toByteBuffer();
      if (bytes.hasArray()) {
        field.putBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
      } else {
        field.putBytes(value.getBytesUnsafe(), 0, value.length());
      }
    }

    @Override
    public boolean hasDictionarySupport() {
      return true;
    }

    @Override
    public void setDictionary(Dictionary ofRowGroup) {
      dictionary = ofRowGroup;
      plainEntries = new byte[ofRowGroup.getMaxId() + 1][];
    }

    @Override
    public void addValueFromDictionary(int id) {
      byte[] entry = plainEntries[id];
      if (entry == null) {
        entry = requireNonNull(dictionary).decodeToBinary(id).getBytes();
        plainEntries[id] = field.isPlain(entry, 0, entry.length) ? entry : null;
      }
      field.putBytes(entry, 0, entry.length, plainEntries[id] != null);
    }
  }
}
