package dev.firn.write.removal;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.DeleteGranularity;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.FanoutPositionOnlyDeleteWriter;
import org.apache.iceberg.io.FileWriterFactory;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.PartitioningDVWriter;
import org.apache.iceberg.io.PartitioningWriter;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * The task that marks rows as deleted: in deletion vectors from format version 3, and otherwise in
 * position delete files. A data file's earlier deletes are merged with the new ones, so that its
 * readers need only one delete file.
 *
 * @param table a copy of the table that can be serialised
 */
record DeleteFileWriter(Table table, boolean vectors)
    implements FileTask<FileRows, DeleteFileWriter.Result> {

  /**
   * What one task has done.
   *
   * @param superseded the delete files whose content is in the written ones
   * @param emptied the locations of the data files that have no row left, and so got no deletes
   */
  record Result(List<DeleteFile> written, List<DeleteFile> superseded, List<String> emptied)
      implements Serializable {}

  @Override
  public Result process(List<FileRows> files) throws IOException {
    Result result = new Result(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    // Each deletion vector gets a Puffin file of its own. Another tool that expires snapshots with
    // Iceberg's Java API would delete a shared file once any one of its vectors is superseded.
    for (List<FileRows> together :
        vectors ? files.stream().map(List::of).toList() : List.of(files)) {
      write(together, result);
    }
    return result;
  }

  private void write(List<FileRows> files, Result result) throws IOException {
    Map<String, PositionDeleteIndex> earlier = new HashMap<>();
    PositionDelete<Void> delete = PositionDelete.create();
    PartitioningWriter<PositionDelete<Void>, DeleteWriteResult> writer = newWriter(earlier);
    try (writer) {
      for (FileRows rows : files) {
        PositionDeleteIndex before = earlierDeletes(rows);
        long deleted =
            rows.positions().getLongCardinality() + (before == null ? 0 : before.cardinality());
        if (deleted == rows.file().file().recordCount()) {
          result.emptied().add(rows.location());
          continue;
        }
        if (before != null) {
          earlier.put(rows.location(), before);
        }
        PartitionSpec spec = rows.file().spec();
        for (int position : rows.positions()) {
          writer.write(delete.set(rows.location(), position), spec, rows.file().partition());
        }
      }
    }
    result.written().addAll(writer.result().deleteFiles());
    result.superseded().addAll(writer.result().rewrittenDeleteFiles());
  }

  /**
   * Loads the deletes that the new ones must include. Readers ignore all other position deletes of
   * a data file that has a deletion vector, even those that it shares with other data files.
   */
  private @Nullable PositionDeleteIndex earlierDeletes(FileRows rows) {
    List<DeleteFile> merged =
        rows.file().deletes().stream()
            .filter(file -> file.content() == FileContent.POSITION_DELETES)
            .filter(file -> vectors || ContentFileUtil.isFileScoped(file))
            .toList();
    EncryptingFileIO io = EncryptingFileIO.combine(table.io(), table.encryption());
    return merged.isEmpty()
        ? null
        : new BaseDeleteLoader(io::newInputFile).loadPositionDeletes(merged, rows.location());
  }

  private PartitioningWriter<PositionDelete<Void>, DeleteWriteResult> newWriter(
      Map<String, PositionDeleteIndex> earlier) {
    Map<String, String> properties = table.properties();
    FileFormat format =
        vectors
            ? FileFormat.PUFFIN
            : FileFormat.fromString(
                properties.getOrDefault(
                    TableProperties.DELETE_DEFAULT_FILE_FORMAT,
                    properties.getOrDefault(
                        TableProperties.DEFAULT_FILE_FORMAT,
                        TableProperties.DEFAULT_FILE_FORMAT_DEFAULT)));
    OutputFileFactory names =
        OutputFileFactory.builderFor(table, 0, 0).format(format).suffix("deletes").build();
    if (vectors) {
      return new PartitioningDVWriter<>(names, location -> earlier.get(location.toString()));
    }
    return new FanoutPositionOnlyDeleteWriter<>(
        new PositionDeleteFiles(format, properties),
        names,
        table.io(),
        PropertyUtil.propertyAsLong(
            properties,
            TableProperties.DELETE_TARGET_FILE_SIZE_BYTES,
            TableProperties.DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT),
        DeleteGranularity.fromString(
            properties.getOrDefault(
                TableProperties.DELETE_GRANULARITY, DeleteGranularity.FILE.toString())),
        location -> earlier.get(location.toString()));
  }

  @Override
  public void release() {
    table.io().close();
  }

  /** Opens position delete files. Iceberg 1.10 has no public factory for them. */
  private record PositionDeleteFiles(FileFormat format, Map<String, String> properties)
      implements FileWriterFactory<Void> {
    @Override
    @SuppressWarnings("deprecation") // Iceberg 1.10 and 1.12 share no other way to these metrics.
    public PositionDeleteWriter<Void> newPositionDeleteWriter(
        EncryptedOutputFile file, PartitionSpec spec, StructLike partition) {
      // Readers match a delete file with its data file by the full bounds of the location.
      MetricsConfig metrics =
          MetricsConfig.fromProperties(Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full"));
      try {
        return switch (format) {
          case ORC ->
              ORC.writeDeletes(file)
                  .setAll(properties)
                  .metricsConfig(metrics)
                  .withSpec(spec)
                  .withPartition(partition)
                  .withKeyMetadata(file.keyMetadata())
                  .buildPositionWriter();
          case AVRO ->
              Avro.writeDeletes(file)
                  .setAll(properties)
                  .metricsConfig(metrics)
                  .withSpec(spec)
                  .withPartition(partition)
                  .withKeyMetadata(file.keyMetadata())
                  .buildPositionWriter();
          default ->
              Parquet.writeDeletes(file)
                  .setAll(properties)
                  .metricsConfig(metrics)
                  .withSpec(spec)
                  .withPartition(partition)
                  .withKeyMetadata(file.keyMetadata())
                  .buildPositionWriter();
        };
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public DataWriter<Void> newDataWriter(
        EncryptedOutputFile file, PartitionSpec spec, StructLike partition) {
      throw new UnsupportedOperationException();
    }

    @Override
    public EqualityDeleteWriter<Void> newEqualityDeleteWriter(
        EncryptedOutputFile file, PartitionSpec spec, StructLike partition) {
      throw new UnsupportedOperationException();
    }
  }
}
