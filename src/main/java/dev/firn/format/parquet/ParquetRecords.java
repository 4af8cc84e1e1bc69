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
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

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
  private final MessageColumnIO columnIo;
  private final Assembler assembler;
  private final int endGroup;
  private int nextGroup;
  private @Nullable RecordReader<Object> rowGroup;
  private long leftInGroup;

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
      this.assembler = callParquet(() -> assembler(footer));
      this.columnIo =
          callParquet(
              () -> new ColumnIOFactory(footer.getCreatedBy()).getColumnIO(footer.getSchema()));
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

  private Assembler assembler(FileMetaData footer) {
    MessageType schema = footer.getSchema();
    ParquetGroups groups = new ParquetGroups(values, footer);
    List<ParquetFieldReader> fields =
        IntStream.range(0, schema.getFieldCount())
            .mapToObj(i -> groups.topLevel(schema.getType(i), i))
            .toList();
    return new Assembler(
        groups
        .new Group(
            fields,
            values.declare(
                schema.getFields().stream().map(org.apache.parquet.schema.Type::getName).toList(),
                fields.stream().map(ParquetFieldReader::type).toList())));
  }

  @Override
  public boolean next() {
    return callParquet(this::readRow);
  }

  private boolean readRow() throws IOException {
    while (rowGroup == null || leftInGroup == 0) {
      rowGroup = null; // Two row groups may not fit in memory.
      if (nextGroup == endGroup) {
        return false;
      }
      int group = nextGroup++;
      leftInGroup = reader.getRowGroups().get(group).getRowCount();
      if (leftInGroup != 0) {
        rowGroup = columnIo.getRecordReader(reader.readRowGroup(group), assembler);
      }
    }
    leftInGroup--;
    values.startRecord();
    rowGroup.read();
    return true;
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
   * The record materialiser that Parquet requires. The converters put the values directly into the
   * {@link RecordBuilder}, so the record that this class returns is only a placeholder.
   */
  private static final class Assembler extends RecordMaterializer<Object> {
    private final GroupConverter root;

    Assembler(GroupConverter root) {
      this.root = root;
    }

    @Override
    public Object getCurrentRecord() {
      return this;
    }

    @Override
    public GroupConverter getRootConverter() {
      return root;
    }
  }
}
