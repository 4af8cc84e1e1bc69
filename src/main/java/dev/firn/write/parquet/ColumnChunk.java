package dev.firn.write.parquet;

import dev.firn.vector.ValueVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.PrimitiveType;

/**
 * One primitive column of the current row group. Its version 1 pages wait in memory, compressed,
 * until the row group ends.
 */
@SuppressWarnings("deprecation") // The encodings are those of Iceberg's writer.
final class ColumnChunk {
  private record Page(
      byte[] compressed,
      int size,
      int values,
      int rows,
      Statistics<?> statistics,
      Encoding encoding) {}

  private final ColumnDescriptor column;
  private final ColumnMetrics metrics;
  private final PageCompressor compressor;
  private final ValueEncoder values;
  private final Levels repetitions;
  private final Levels definitions;
  private final int[] oneRow = new int[1];
  private final List<Page> pages = new ArrayList<>();
  private long compressedBytes;
  private int pageRows;
  private int pageNulls;

  ColumnChunk(
      ColumnDescriptor column,
      Type type,
      ColumnMetrics metrics,
      PageCompressor compressor,
      int dictionaryBytes) {
    this.column = column;
    this.metrics = metrics;
    this.compressor = compressor;
    this.repetitions = new Levels(column.getMaxRepetitionLevel());
    this.definitions = new Levels(column.getMaxDefinitionLevel());
    PrimitiveType stored = column.getPrimitiveType();
    this.values =
        switch (stored.getPrimitiveTypeName()) {
          case BINARY -> new BinaryEncoder(dictionaryBytes);
          case FIXED_LEN_BYTE_ARRAY ->
              new WideDecimalEncoder(stored.getTypeLength(), ((DecimalType) type).scale());
          default -> new LongEncoder(type, stored.getPrimitiveTypeName(), dictionaryBytes);
        };
  }

  /**
   * Adds the first {@code count} of these rows of a top-level column.
   *
   * @param scratch an array that is at least as long as {@code count}
   */
  void addRows(ValueVector vector, int[] rows, int count, int[] scratch) {
    int present = 0;
    while (present < count && !vector.isNull(rows[present])) {
      present++;
    }
    if (present == count) {
      definitions.add(column.getMaxDefinitionLevel(), count);
      values.add(vector, rows, count);
      return;
    }
    requireOptional();
    present = 0;
    for (int i = 0; i < count; i++) {
      int level = vector.isNull(rows[i]) ? 0 : 1;
      definitions.add(level, 1);
      scratch[present] = rows[i];
      present += level;
    }
    pageNulls += count - present;
    values.add(vector, scratch, present);
  }

  private void requireOptional() {
    if (column.getMaxDefinitionLevel() == 0) {
      throw new IllegalArgumentException(
          "The required column %s has a null".formatted(column.getPath()[0]));
    }
  }

  /** Adds a value from inside a nested column. */
  void addValue(ValueVector vector, int row, int repetition) {
    repetitions.add(repetition, 1);
    definitions.add(column.getMaxDefinitionLevel(), 1);
    oneRow[0] = row;
    values.add(vector, oneRow, 1);
  }

  /** Records that a nested column has no value here, because a field is null or a list is empty. */
  void addNull(int repetition, int definition) {
    repetitions.add(repetition, 1);
    definitions.add(definition, 1);
    pageNulls++;
  }

  /** Counts the rows whose values were just added, and ends the page if it is full. */
  void endRows(int count) throws IOException {
    pageRows += count;
    if (pageRows >= ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT
        || values.pageBytes() + definitions.count() >= ParquetProperties.DEFAULT_PAGE_SIZE) {
      endPage();
    }
  }

  private void endPage() throws IOException {
    int count = definitions.count();
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    statistics.incrementNumNulls(pageNulls);
    ByteSink page = compressor.startPage();
    repetitions.endPage(page);
    definitions.endPage(page);
    Encoding encoding =
        values.endPage(page, statistics, metrics) ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN;
    byte[] compressed = compressor.compress(page);
    pages.add(new Page(compressed, page.size(), count, pageRows, statistics, encoding));
    compressedBytes += compressed.length;
    metrics.addPage(count, pageNulls);
    pageRows = 0;
    pageNulls = 0;
  }

  /** Returns roughly how many bytes the chunk would add to its file. */
  long size() {
    return compressedBytes + values.pageBytes();
  }

  long memory() {
    return compressedBytes + values.memory() + repetitions.memory() + definitions.memory();
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    if (pageRows > 0) {
      endPage();
    }
    long start = file.getPos();
    file.startColumn(column, pages.stream().mapToLong(Page::values).sum(), compressor.codec());
    ValueEncoder.Dictionary dictionary = values.dictionary(compressor.startPage());
    if (dictionary.entries() > 0) {
      file.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(compressor.compress(dictionary.content())),
              dictionary.content().size(),
              dictionary.entries(),
              Encoding.PLAIN_DICTIONARY));
    }
    for (Page page : pages) {
      file.writeDataPage(
          page.values(),
          page.size(),
          BytesInput.from(page.compressed()),
          page.statistics(),
          page.rows(),
          encodingOf(repetitions),
          encodingOf(definitions),
          page.encoding());
    }
    file.endColumn();
    metrics.addBytes(file.getPos() - start);
  }

  private static Encoding encodingOf(Levels levels) {
    return levels.areStored() ? Encoding.RLE : Encoding.BIT_PACKED;
  }
}
