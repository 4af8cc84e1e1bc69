package dev.firn.format.parquet;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Reads one row group's values of a column that is neither nested nor repeated. Parquet's library
 * checks and decompresses the pages, and decodes every encoding but the plain one. Plain values are
 * taken from the page where they lie, because the library's readers for those, and its assembly of
 * records, take several times as long as the rest of a load's reading.
 */
final class FlatColumn implements ParquetRecords.Column {
  private static final int INT96_BYTES = 12;

  private final ColumnDescriptor column;
  private final PrimitiveTypeName type;
  private final PageReader pages;
  private final ParquetReceivers.Receiver receiver;
  private final @Nullable String createdBy;
  private final @Nullable Dictionary dictionary;
  private int leftInPage;

  /** Gives 1 for a row with a value and 0 for a null; null if every row of the page has a value. */
  private @Nullable ValuesReader levels;

  /** The page's decoder, or null if its values are in {@link #plain}. */
  private @Nullable ValuesReader decoder;

  private boolean passesIds;
  private ByteBuffer plain = ByteBuffer.allocate(0);

  FlatColumn(
      ColumnDescriptor column,
      PageReader pages,
      ParquetReceivers.Receiver receiver,
      @Nullable String createdBy)
      throws IOException {
    this.column = column;
    this.type = column.getPrimitiveType().getPrimitiveTypeName();
    this.pages = pages;
    this.receiver = receiver;
    this.createdBy = createdBy;
    DictionaryPage entries = pages.readDictionaryPage();
    this.dictionary =
        entries == null ? null : entries.getEncoding().initDictionary(column, entries);
    if (dictionary != null && receiver.hasDictionarySupport()) {
      receiver.setDictionary(dictionary);
    }
  }

  @Override
  public void readRow() throws IOException {
    while (leftInPage <= 0) {
      startPage();
    }
    leftInPage--;
    int level = levels == null ? 1 : levels.readInteger();
    if (level == 0) {
      return;
    }
    if (level != 1) {
      throw new ParquetDecodingException("a definition level is out of range");
    }
    if (decoder == null) {
      readPlain();
    } else if (passesIds) {
      receiver.addValueFromDictionary(decoder.readValueDictionaryId());
    } else {
      decode(decoder);
    }
  }

  private void readPlain() throws EOFException {
    switch (type) {
      case INT32 -> receiver.addInt(plain.getInt());
      case INT64 -> receiver.addLong(plain.getLong());
      case FLOAT -> receiver.addFloat(plain.getFloat());
      case DOUBLE -> receiver.addDouble(plain.getDouble());
      case BINARY -> readBytes(plain.getInt());
      case INT96 -> readBytes(INT96_BYTES);
      default -> readBytes(column.getPrimitiveType().getTypeLength());
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The offset and the position are both applied.
  private void readBytes(int length) throws EOFException {
    if (length < 0 || length > plain.remaining()) {
      throw new EOFException("a value reaches beyond its page");
    }
    int start = plain.position();
    plain.position(start + length);
    receiver.addBytes(plain.array(), plain.arrayOffset() + start, length);
  }

  private void decode(ValuesReader values) {
    switch (type) {
      case BOOLEAN -> receiver.addBoolean(values.readBoolean());
      case INT32 -> receiver.addInt(values.readInteger());
      case INT64 -> receiver.addLong(values.readLong());
      case FLOAT -> receiver.addFloat(values.readFloat());
      case DOUBLE -> receiver.addDouble(values.readDouble());
      default -> receiver.addBinary(values.readBytes());
    }
  }

  private void startPage() throws IOException {
    plain = ByteBuffer.allocate(0); // Two large pages may not fit in memory.
    DataPage page = pages.readPage();
    if (page == null) {
      throw new EOFException("a column has fewer values than its row group has rows");
    }
    leftInPage = page.getValueCount();
    if (page instanceof DataPageV1 first) {
      ByteBufferInputStream bytes = first.getBytes().toInputStream();
      startLevels(first.getDlEncoding(), bytes);
      startValues(first.getValueEncoding(), bytes);
    } else {
      // Levels are encoded alike in both versions, but only the first puts their length in front.
      DataPageV2 second = (DataPageV2) page;
      BytesInput runs = second.getDefinitionLevels();
      BytesInput length = BytesInput.fromInt(Math.toIntExact(runs.size()));
      startLevels(Encoding.RLE, BytesInput.concat(length, runs).toInputStream());
      startValues(second.getDataEncoding(), second.getData().toInputStream());
    }
  }

  private void startLevels(Encoding encoding, ByteBufferInputStream bytes) throws IOException {
    if (column.getMaxDefinitionLevel() > 0) {
      boolean hasNoNulls = encoding == Encoding.RLE && isOneRunOfValues(bytes);
      ValuesReader reader = encoding.getValuesReader(column, ValuesType.DEFINITION_LEVEL);
      reader.initFromPage(leftInPage, bytes);
      levels = hasNoNulls ? null : reader;
    }
  }

  /** Returns whether the page's levels are a single run of ones, and consumes nothing. */
  private boolean isOneRunOfValues(ByteBufferInputStream bytes) throws IOException {
    bytes.mark(bytes.available());
    boolean isOneRun =
        BytesUtils.readIntLittleEndian(bytes) > 1
            && BytesUtils.readUnsignedVarInt(bytes) == leftInPage << 1
            && bytes.read() == 1;
    bytes.reset();
    return isOneRun;
  }

  private void startValues(Encoding encoding, ByteBufferInputStream bytes) throws IOException {
    ValuesReader previous = decoder;
    passesIds = encoding.usesDictionary() && receiver.hasDictionarySupport();
    if (encoding == Encoding.PLAIN && type != PrimitiveTypeName.BOOLEAN) {
      decoder = null;
      plain = withArray(bytes.slice(bytes.available())).order(ByteOrder.LITTLE_ENDIAN);
      return;
    }
    decoder =
        encoding.usesDictionary()
            ? encoding.getDictionaryBasedValuesReader(
                column, ValuesType.VALUES, requireNonNull(dictionary, "a dictionary is missing"))
            : encoding.getValuesReader(column, ValuesType.VALUES);
    decoder.initFromPage(leftInPage, bytes);
    // Before version 1.8, parquet-mr let a page's first string share a prefix with the page before.
    if (previous instanceof RequiresPreviousReader
        && decoder instanceof RequiresPreviousReader delta
        && CorruptDeltaByteArrays.requiresSequentialReads(createdBy, encoding)) {
      delta.setPreviousReader(previous);
    }
  }

  private static ByteBuffer withArray(ByteBuffer bytes) {
    return bytes.hasArray() ? bytes : ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
  }
}
