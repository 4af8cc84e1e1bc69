package dev.firn.format.parquet;

import dev.firn.format.compress.EncryptionDetector;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.BlockShare;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.TypedValues;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Streams the rows of a Parquet file into a {@link RecordBuilder}, one row group at a time, using
 * the Parquet library that ships with Spark.
 *
 * <p>Spark's own Parquet data source is not used. It fails the whole job on one corrupt page, it
 * cannot open files that have certain characters in their names, and it rejects or alters several
 * of Parquet's types.
 */
final class ParquetRecords implements Format.Records {
  private static final Configuration CODEC_SETTINGS = new Configuration(false);

  private final TypedValues values;
  private final ParquetFileReader reader;
  private final GroupConverter record;
  private final Callable<Boolean> rowReader = this::readRow;
  private final int endGroup;
  private int nextGroup;
  private Column[] columns = {};
  private long leftInGroup;

  /** One top-level column of one row group. */
  @FunctionalInterface
  interface Column {
    /** Passes the next row's value, unless it is null, to the column's converter. */
    void readRow() throws IOException;
  }

  ParquetRecords(OpenFile file, ParquetInput input, RecordBuilder builder) {
    this.reader = callParquet(() -> open(input));
    try {
      FileMetaData footer = reader.getFileMetaData();
      if (reader.getRowGroups().stream()
          .flatMap(group -> group.getColumns().stream())
          .anyMatch(ColumnChunkMetaData::isEncrypted)) {
        throw EncryptionDetector.encryptedFile("in some of its Parquet columns");
      }
      this.values = new TypedValues(file, builder, footer.getKeyValueMetaData());
      reader
          .getRowGroups()
          .forEach(group -> file.decompressionLimit().add(group.getTotalByteSize()));
      BlockShare.Range range =
          values.choose(
              reader.getRowGroups().stream()
                  .map(
                      group -> new BlockShare.Block(group.getRowCount(), group.getCompressedSize()))
                  .toList());
      this.nextGroup = range.first();
      this.endGroup = range.end();
      this.record = callParquet(() -> recordConverter(footer));
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(reader);
      throw e;
    }
  }

  private static ParquetFileReader open(ParquetInput input) throws IOException {
    try {
      return ParquetFileReader.open(
          input,
          HadoopReadOptions.builder(CODEC_SETTINGS)
              .usePageChecksumVerification(true)
              .withCodecFactory(new ParquetCodecs(CODEC_SETTINGS))
              .build());
    } catch (RuntimeException e) {
      // The library has no specific exception for an unknown logical type, so that error can be
      // recognised only by the name of the method in the stack trace.
      if (ExceptionUtils.getStackTrace(e).contains("getLogicalTypeAnnotation")) {
        throw BadFileException.of(
            "A column's logical type is a feature that Spark's Parquet library lacks. Run on a later Spark, write the column as a plain type, or exclude the file.");
      }
      throw e;
    }
  }

  private GroupConverter recordConverter(FileMetaData footer) {
    MessageType schema = footer.getSchema();
    ParquetGroups groups = new ParquetGroups(values, footer);
    List<ParquetFieldReader> fields =
        IntStream.range(0, schema.getFieldCount())
            .mapToObj(i -> groups.topLevel(schema.getType(i), i))
            .toList();
    return groups
    .new Group(
        fields,
        values.declare(
            schema.getFields().stream().map(Type::getName).toList(),
            fields.stream().map(ParquetFieldReader::type).toList()));
  }

  @Override
  public boolean next() {
    return callParquet(rowReader);
  }

  private boolean readRow() throws IOException {
    while (leftInGroup == 0) {
      columns = new Column[0]; // Two row groups may not fit in memory.
      if (nextGroup == endGroup) {
        return false;
      }
      int group = nextGroup++;
      leftInGroup = reader.getRowGroups().get(group).getRowCount();
      if (leftInGroup != 0) {
        columns = columnsOf(reader.readRowGroup(group));
      }
    }
    leftInGroup--;
    values.startRecord();
    record.start();
    for (Column column : columns) {
      column.readRow();
    }
    record.end();
    return true;
  }

  private Column[] columnsOf(PageReadStore pages) throws IOException {
    FileMetaData footer = reader.getFileMetaData();
    Column[] all = new Column[footer.getSchema().getFieldCount()];
    for (int i = 0; i < all.length; i++) {
      Type field = footer.getSchema().getType(i);
      MessageType alone = new MessageType(footer.getSchema().getName(), field);
      if (ParquetGroups.isFlat(field)) {
        ColumnDescriptor column = alone.getColumns().get(0);
        all[i] =
            new FlatColumn(
                column,
                pages.getPageReader(column),
                (ParquetReceivers.Receiver) record.getConverter(i),
                footer.getCreatedBy());
      } else {
        all[i] =
            new ColumnIOFactory(footer.getCreatedBy())
                    .getColumnIO(alone)
                    .getRecordReader(pages, new Assembler(record.getConverter(i)))
                ::read;
      }
    }
    return all;
  }

  /**
   * Runs a call to the Parquet library, and holds the file if the call fails on the file's content.
   */
  private static <T> T callParquet(Callable<T> action) {
    return BadFileException.callLibrary("Parquet", action);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /**
   * The materialiser that Parquet requires in order to assemble the values of a nested column. The
   * column's converter passes them on, so the record that this class returns is only a placeholder.
   */
  private static final class Assembler extends RecordMaterializer<Object> {
    private final Converter column;

    Assembler(Converter column) {
      this.column = column;
    }

    @Override
    public Object getCurrentRecord() {
      return this;
    }

    @Override
    public GroupConverter getRootConverter() {
      return new GroupConverter() {
        @Override
        public Converter getConverter(int field) {
          return column;
        }

        @Override
        public void start() {}

        @Override
        public void end() {}
      };
    }
  }
}
