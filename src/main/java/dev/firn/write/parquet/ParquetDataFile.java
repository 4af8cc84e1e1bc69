package dev.firn.write.parquet;

import static java.util.Objects.requireNonNull;

import dev.firn.vector.ValueVector;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one data file. The file is created only when its first row group is full, or at the end.
 */
final class ParquetDataFile implements Closeable {
  private final DataFileSettings settings;
  private final MessageType schema;
  private final StructLike partition;
  private final PageCompressor compressor;
  private final ParquetOutput output;
  private final List<ColumnMetrics> metrics = new ArrayList<>();
  private final List<Long> rowGroupOffsets = new ArrayList<>();
  private final List<ColumnChunk> chunks = new ArrayList<>();
  private final List<NestedColumn> columns = new ArrayList<>();
  private @Nullable ParquetFileWriter file;
  private long rows;
  private long rowsInGroup;

  ParquetDataFile(
      DataFileSettings settings,
      MessageType schema,
      StructLike partition,
      String location,
      PageCompressor compressor) {
    this.settings = settings;
    this.schema = schema;
    this.partition = partition;
    this.compressor = compressor;
    this.output = new ParquetOutput(settings.io().newOutputFile(location));
    for (ColumnDescriptor column : schema.getColumns()) {
      NestedField field = fieldOf(column);
      metrics.add(
          new ColumnMetrics(
              field.fieldId(),
              field.type(),
              MetricsUtil.metricsMode(settings.schema(), settings.metrics(), field.fieldId()),
              column.getMaxRepetitionLevel() > 0));
    }
  }

  private NestedField fieldOf(ColumnDescriptor column) {
    return settings.schema().findField(column.getPrimitiveType().getId().intValue());
  }

  private void startRowGroup() {
    for (ColumnDescriptor column : schema.getColumns()) {
      chunks.add(
          new ColumnChunk(
              column,
              fieldOf(column).type(),
              metrics.get(chunks.size()),
              compressor,
              settings.dictionaryBytes()));
    }
    Iterator<ColumnChunk> remaining = chunks.iterator();
    settings
        .schema()
        .columns()
        .forEach(column -> columns.add(NestedColumn.of(column, remaining, 0)));
  }

  /**
   * Adds the first {@code count} of these rows.
   *
   * @param vectors a vector for each of the table's columns
   * @param scratch an array that is at least as long as {@code count}
   */
  void add(List<ValueVector> vectors, int[] selected, int count, int[] scratch) throws IOException {
    if (chunks.isEmpty()) {
      startRowGroup();
    }
    for (int i = 0; i < columns.size(); i++) {
      NestedColumn column = columns.get(i);
      if (column.children().isEmpty()) {
        column.chunks().get(0).addRows(vectors.get(i), selected, count, scratch);
      } else {
        for (int row = 0; row < count; row++) {
          column.add(vectors.get(i), selected[row], 0, 0);
        }
      }
    }
    for (ColumnChunk chunk : chunks) {
      chunk.endRows(count);
    }
    rows += count;
    rowsInGroup += count;
    if (rowGroupSize() >= settings.rowGroupBytes()) {
      endRowGroup();
    }
  }

  private long rowGroupSize() {
    long size = 0;
    for (ColumnChunk chunk : chunks) {
      size += chunk.size();
    }
    return size;
  }

  long memory() {
    long memory = 0;
    for (ColumnChunk chunk : chunks) {
      memory += chunk.memory();
    }
    return memory;
  }

  boolean isFull() throws IOException {
    return (file == null ? 0 : file.getPos()) + rowGroupSize() >= settings.fileBytes();
  }

  /** Writes the buffered rows to the file, which frees their memory. */
  void endRowGroup() throws IOException {
    if (rowsInGroup == 0) {
      return;
    }
    if (file == null) {
      file =
          new ParquetFileWriter(
              output,
              schema,
              ParquetFileWriter.Mode.CREATE,
              settings.rowGroupBytes(),
              0,
              ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_PAGE_WRITE_CHECKSUM_ENABLED);
      file.start();
    }
    rowGroupOffsets.add(file.getPos());
    file.startBlock(rowsInGroup);
    for (ColumnChunk chunk : chunks) {
      chunk.writeTo(file);
    }
    file.endBlock();
    chunks.clear();
    columns.clear();
    rowsInGroup = 0;
  }

  /** Ends the file, which must have a row, and returns its description for a manifest. */
  DataFile finish() throws IOException {
    endRowGroup();
    requireNonNull(file).end(Map.of("iceberg.schema", SchemaParser.toJson(settings.schema())));
    return DataFiles.builder(settings.spec())
        .withFormat(FileFormat.PARQUET)
        .withPath(output.getPath())
        .withPartition(partition)
        .withFileSizeInBytes(output.length())
        .withMetrics(ColumnMetrics.of(rows, metrics))
        .withSplitOffsets(rowGroupOffsets)
        .withSortOrder(SortOrder.unsorted())
        .build();
  }

  @Override
  public void close() {
    chunks.clear();
    columns.clear();
    IOUtils.closeQuietly(output);
  }
}
