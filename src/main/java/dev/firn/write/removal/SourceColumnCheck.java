package dev.firn.write.removal;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/**
 * The task that reads the {@code _source_file} column of data files, to find the rows that came
 * from the given source files. Rows that a delete file has deleted do not count.
 *
 * @param nameMapping the table's mapping for data files that have no field ids, as JSON
 */
record SourceColumnCheck(
    FileIO io, Schema table, NestedField column, @Nullable String nameMapping, Set<String> urls)
    implements FileTask<FileScanTask, SourceColumnCheck.Result> {

  /**
   * What one task has found.
   *
   * @param whole the locations of the data files that have such rows and no others
   */
  record Result(RowSet rows, List<String> whole) implements Serializable {}

  static boolean canRead(FileScanTask task) {
    return task.file().format() == FileFormat.PARQUET && task.file().keyMetadata() == null;
  }

  @Override
  public Result process(List<FileScanTask> files) throws IOException {
    RowSet found = new RowSet();
    List<String> whole = new ArrayList<>();
    for (FileScanTask task : files) {
      if (addRows(task, found)) {
        whole.add(task.file().location());
      }
    }
    return new Result(RowSet.union(List.of(found)), whole);
  }

  /** Adds a data file's matching rows, and returns whether it has some and no others. */
  private boolean addRows(FileScanTask task, RowSet found) throws IOException {
    NestedField position = MetadataColumns.ROW_POSITION;
    GenericDeleteFilter deletes =
        new GenericDeleteFilter(io, task, table, new Schema(column, position));
    String location = task.file().location();
    boolean matches = false;
    boolean others = false;
    try (CloseableIterable<Record> rows = open(task, deletes.requiredSchema())) {
      for (Record row : deletes.filter(rows)) {
        if (row.getField(column.name()) instanceof String url && urls.contains(url)) {
          found.add(location, (Long) row.getField(position.name()));
          matches = true;
        } else {
          others = true;
        }
      }
    }
    return matches && !others;
  }

  private CloseableIterable<Record> open(FileScanTask task, Schema columns) {
    Map<Integer, ?> partitionValues =
        PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant);
    Parquet.ReadBuilder reader =
        Parquet.read(io.newInputFile(task.file()))
            .project(columns)
            .reuseContainers()
            .createReaderFunc(
                parquet -> GenericParquetReaders.buildReader(columns, parquet, partitionValues));
    if (nameMapping != null) {
      reader.withNameMapping(NameMappingParser.fromJson(nameMapping));
    }
    return reader.build();
  }

  @Override
  public void release() {
    io.close();
  }
}
