package dev.firn.format;

import dev.firn.job.Failure;
import dev.firn.schema.Fault;
import dev.firn.schema.StoredTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file one row group at a time, with the Parquet library that Spark ships.
 *
 * <p>Spark's own reader would fail the whole job on one corrupt page, cannot name every key, and
 * refuses or changes several of Parquet's types.
 */
final class ParquetRecords implements Format.Records {
  private static final Configuration CODEC_SETTINGS = new Configuration(false);

  private final Columns columns;
  private final ParquetFileReader file;
  private final MessageColumnIO columnIo;
  private final Assembler assembler;
  private @Nullable RecordReader<Object> rowGroup;
  private long leftInGroup;
  private long row;

  ParquetRecords(Content content, ParquetInput input, Columns columns) {
    this.columns = columns;
    this.file =
        guarded(
            () ->
                ParquetFileReader.open(
                    input,
                    HadoopReadOptions.builder(CODEC_SETTINGS)
                        .usePageChecksumVerification(true)
                        .build()));
    try {
      FileMetaData footer = file.getFileMetaData();
      this.assembler = guarded(() -> assembler(footer, content));
      this.columnIo =
          guarded(() -> new ColumnIOFactory(footer.getCreatedBy()).getColumnIO(footer.getSchema()));
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(file);
      throw e;
    }
  }

  private Assembler assembler(FileMetaData footer, Content content) {
    MessageType schema = footer.getSchema();
    ParquetNesting nesting =
        new ParquetNesting(
            new ParquetPrimitives(footer, content::note), content.settings().limits());
    List<Columns.Column> declared =
        columns.declare(
            schema.getFields().stream().map(org.apache.parquet.schema.Type::getName).toList());
    List<ParquetValue> values = new ArrayList<>();
    for (int i = 0; i < declared.size(); i++) {
      ParquetValue value = nesting.field(schema.getType(i), 1);
      values.add(value);
      if (!StoredTypes.isUnknown(value.type())) {
        declared.get(i).declare(value.type());
      }
    }
    return new Assembler(new ParquetNesting.Group(values, fields -> put(declared, fields)));
  }

  private static void put(List<Columns.Column> declared, @Nullable Object[] fields) {
    for (int i = 0; i < fields.length; i++) {
      Object value = fields[i];
      if (value != null) {
        declared.get(i).stored(value);
      }
    }
  }

  @Override
  public boolean next() {
    return guarded(this::readRow);
  }

  private boolean readRow() throws IOException {
    while (rowGroup == null || leftInGroup == 0) {
      PageReadStore pages = file.readNextRowGroup();
      if (pages == null) {
        return false;
      }
      leftInGroup = pages.getRowCount();
      rowGroup = columnIo.getRecordReader(pages, assembler);
    }
    leftInGroup--;
    columns.startRecord(++row);
    rowGroup.read();
    return true;
  }

  /** Parquet's reader meets corrupt bytes, and features newer than itself, with any exception. */
  private static <T> T guarded(Callable<T> action) {
    try {
      return action.call();
    } catch (Exception e) {
      BadFile.rethrowIfKnown(e);
      throw new BadFile(
          Fault.of(
              "The Parquet file is cut off or corrupt, or uses a feature that Spark's Parquet library lacks (%s). Upload it again, write it anew with default settings, or exclude it."
                  .formatted(Failure.rootMessage(e))));
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** The values go straight to their columns, so there is no record to hand back. */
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
