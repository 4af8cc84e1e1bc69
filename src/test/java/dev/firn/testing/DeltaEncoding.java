package dev.firn.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * Compacts a table as Snowflake does, writing string columns with the Parquet encoding
 * DELTA_LENGTH_BYTE_ARRAY. The other columns must be longs, or timestamps with a zone.
 */
public final class DeltaEncoding {
  private static final int SIZE = 1 << 20;
  private static final ParquetProperties DEFAULTS = ParquetProperties.builder().build();

  private DeltaEncoding() {}

  /** Replaces all the table's data files with one new file that contains the given rows. */
  public static void compact(Table table, List<Record> rows, Path file) throws IOException {
    write(table.schema(), rows, file);
    var rewrite = table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    dev.firn.catalog.DataFiles.forEach(table.newScan(), task -> rewrite.deleteFile(task.file()));
    rewrite
        .addFile(
            DataFiles.builder(table.spec())
                .withFormat(FileFormat.PARQUET)
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(rows.size())
                .build())
        .commit();
  }

  private static void write(Schema schema, List<Record> rows, Path file) throws IOException {
    MessageType type =
        new MessageType("table", schema.columns().stream().map(DeltaEncoding::stored).toList());
    var none =
        new CodecFactory(new Configuration(false), SIZE)
            .getCompressor(CompressionCodecName.UNCOMPRESSED);
    var pages = new ColumnChunkPageWriteStore(none, type, DEFAULTS.getAllocator(), SIZE);
    var columns =
        ParquetProperties.builder()
            .withValuesWriterFactory(new Encoders())
            .build()
            .newColumnWriteStore(type, pages);
    for (Record row : rows) {
      for (ColumnDescriptor column : type.getColumns()) {
        write(row.getField(column.getPath()[0]), columns.getColumnWriter(column));
      }
      columns.endRecord();
    }
    columns.flush();
    var out =
        new ParquetFileWriter(
            HadoopOutputFile.fromPath(
                new org.apache.hadoop.fs.Path(file.toUri()), new Configuration()),
            type,
            ParquetFileWriter.Mode.CREATE,
            SIZE,
            0,
            SIZE,
            SIZE,
            true);
    out.start();
    out.startBlock(rows.size());
    pages.flushToFileWriter(out);
    out.endBlock();
    out.end(Map.of());
  }

  private static Type stored(NestedField column) {
    var type =
        switch (column.type().typeId()) {
          case LONG -> Types.optional(PrimitiveTypeName.INT64);
          case TIMESTAMP ->
              Types.optional(PrimitiveTypeName.INT64)
                  .as(LogicalTypeAnnotation.timestampType(true, TimeUnit.MICROS));
          case STRING ->
              Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
          default -> throw new IllegalArgumentException(column.toString());
        };
    return type.id(column.fieldId()).named(column.name());
  }

  private static void write(Object value, ColumnWriter column) {
    if (value == null) {
      column.writeNull(0, 0);
    } else if (value instanceof String text) {
      column.write(Binary.fromString(text), 0, 1);
    } else if (value instanceof OffsetDateTime time) {
      column.write(DateTimeUtil.microsFromTimestamptz(time), 0, 1);
    } else {
      column.write((long) value, 0, 1);
    }
  }

  private static final class Encoders extends DefaultV1ValuesWriterFactory {
    @Override
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
      return column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
          ? new DeltaLengthByteArrayValuesWriter(64, SIZE, DEFAULTS.getAllocator())
          : super.newValuesWriter(column);
    }
  }
}
