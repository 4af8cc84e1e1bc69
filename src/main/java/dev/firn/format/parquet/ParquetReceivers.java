package dev.firn.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.firn.format.spi.TypedField;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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

  /** A converter that also takes a binary value where it lies in its page. */
  abstract static class Receiver extends PrimitiveConverter {
    void addBytes(byte[] bytes, int start, int length) {
      throw new UnsupportedOperationException("a column's values do not match its type");
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The offset and the position are both applied.
    public final void addBinary(Binary value) {
      ByteBuffer bytes = value.toByteBuffer();
      if (bytes.hasArray()) {
        addBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
      } else {
        addBytes(value.getBytesUnsafe(), 0, value.length());
      }
    }
  }

  /** Passes each value on as an object, whatever its physical type. */
  static final class OfObjects extends Receiver {
    private final Consumer<Object> out;

    OfObjects(Consumer<Object> out) {
      this.out = out;
    }

    @Override
    void addBytes(byte[] bytes, int start, int length) {
      out.accept(Binary.fromConstantByteArray(bytes, start, length));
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
  static final class OfNumbers extends Receiver {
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

  /** Passes on the number that some little-endian bytes encode, such as an INT96 timestamp. */
  static final class OfEncodedNumbers extends Receiver {
    private final TypedField field;
    private final ToLongFunction<ByteBuffer> decode;

    OfEncodedNumbers(TypedField field, ToLongFunction<ByteBuffer> decode) {
      this.field = field;
      this.decode = decode;
    }

    @Override
    void addBytes(byte[] bytes, int start, int length) {
      field.putBits(
          decode.applyAsLong(ByteBuffer.wrap(bytes, start, length).order(ByteOrder.LITTLE_ENDIAN)));
    }
  }

  /** Passes on decimals that are stored as bytes, and makes an object only of a large one. */
  static final class OfDecimals extends Receiver {
    private final TypedField field;
    private final Function<BigInteger, Object> ofLarge;

    OfDecimals(TypedField field, Function<BigInteger, Object> ofLarge) {
      this.field = field;
      this.ofLarge = ofLarge;
    }

    @Override
    void addBytes(byte[] bytes, int start, int length) {
      boolean fits = length > 0;
      long unscaled = fits ? bytes[start] : 0;
      for (int i = 1; fits && i < length; i++) {
        fits = (unscaled << Byte.SIZE) >> Byte.SIZE == unscaled;
        unscaled = (unscaled << Byte.SIZE) | Byte.toUnsignedInt(bytes[start + i]);
      }
      if (fits) {
        field.putBits(unscaled);
      } else {
        field.put(ofLarge.apply(new BigInteger(bytes, start, length)));
      }
    }
  }

  /** Passes on strings and binary values, and checks each plain entry of a dictionary only once. */
  static final class OfBytes extends Receiver {
    /** A checked entry is a copy, so only a dictionary's first and short entries are kept. */
    private static final int MOST_ENTRIES = 4096;

    private static final int LONGEST_ENTRY = 256;

    private final TypedField field;
    private @Nullable Dictionary dictionary;
    private byte[][] plainEntries = {};

    OfBytes(TypedField field) {
      this.field = field;
    }

    @Override
    void addBytes(byte[] bytes, int start, int length) {
      field.putBytes(bytes, start, length);
    }

    @Override
    public boolean hasDictionarySupport() {
      return true;
    }

    @Override
    public void setDictionary(Dictionary ofRowGroup) {
      dictionary = ofRowGroup;
      plainEntries = new byte[Math.min(MOST_ENTRIES, ofRowGroup.getMaxId() + 1)][];
    }

    @Override
    public void addValueFromDictionary(int id) {
      byte[] checked = id < plainEntries.length ? plainEntries[id] : null;
      if (checked != null) {
        field.putPlainBytes(checked);
        return;
      }
      Binary entry = requireNonNull(dictionary).decodeToBinary(id);
      if (id < plainEntries.length && entry.length() <= LONGEST_ENTRY) {
        byte[] copy = entry.getBytes();
        plainEntries[id] = field.isPlain(copy) ? copy : null;
      }
      addBinary(entry);
    }
  }
}
