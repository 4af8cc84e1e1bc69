package dev.firn.write.removal;

import dev.firn.catalog.DataFiles;
import dev.firn.diagnostics.Failure;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.NarrowedTable;
import dev.firn.write.spark.SparkNamespace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.spark.SparkReadOptions;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Reads chosen data files of a table's pinned snapshot. */
public record StoredRows(SparkNamespace spark, PinnedTable pinned) {
  private static final long SMALLEST_TASK = 16L << 20;

  /** Returns the column that has the location of a stored row's data file. */
  public static Column dataFile() {
    return functions.col(MetadataColumns.FILE_PATH.name());
  }

  /** Returns the column that has a stored row's position in its data file. */
  public static Column position() {
    return functions.col(MetadataColumns.ROW_POSITION.name());
  }

  /** Returns the condition that a stored row is in a set whose parts are data files. */
  public static Column isIn(RowSet.Shared rows) {
    // Bytes, because Spark would decode the location of every row to pass a string.
    UDF2<byte[], Long, Boolean> isIn = rows::contains;
    return functions
        .udf(isIn, DataTypes.BooleanType)
        .apply(dataFile().cast(DataTypes.BinaryType), position());
  }

  /** Returns all the data files with their delete files, and the statistics of these columns. */
  public List<FileScanTask> files(Collection<String> columns) {
    List<FileScanTask> files = new ArrayList<>();
    DataFiles.forEach(pinned.frozen().table().newScan().includeColumnStats(columns), files::add);
    return files;
  }

  /**
   * Runs an action on the rows of these data files, except those that delete files have deleted.
   */
  public <T> T read(List<FileScanTask> files, Function<Dataset<Row>, T> action) {
    requireNoColumnNamed(MetadataColumns.FILE_PATH.name());
    requireNoColumnNamed(MetadataColumns.ROW_POSITION.name());
    return spark.withBoundedTable(
        // The action may write to the table, which then needs the real name.
        "firn_stored_" + UUID.randomUUID().toString().replace("-", ""),
        new NarrowedTable(pinned.frozen().table(), spark.taskMemory(), files),
        table ->
            action.apply(
                spark
                    .session()
                    .read()
                    .option(SparkReadOptions.SPLIT_SIZE, bytesPerTask(files))
                    .table(table)));
  }

  /** Refuses a column that Spark would read in place of Iceberg's metadata column of that name. */
  private void requireNoColumnNamed(String name) {
    if (pinned.hasColumn(name)) {
      throw Failure.userError(
          "The table %s has a column named %s, which hides the Iceberg metadata column by which firn finds the rows to remove. Rename the column in the table."
              .formatted(pinned.name(), name));
    }
  }

  /**
   * Returns the largest share that keeps every core busy, because a task that copies rows makes
   * data files of its own. The tenth to spare avoids a last task with almost nothing to do.
   */
  private long bytesPerTask(List<FileScanTask> files) {
    long share =
        files.stream().mapToLong(FileScanTask::length).sum()
            / spark.taskRunner().capacity().tasks();
    return Math.min(
        Math.max(SMALLEST_TASK, share + share / 10),
        DataFiles.targetSize(pinned.metadata().properties()));
  }
}
