package dev.firn.write.page;

import static java.util.Objects.requireNonNull;

import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.DataFiles;
import dev.firn.read.BatchScan;
import dev.firn.read.TaskLink;
import dev.firn.read.task.TaskCapacity;
import dev.firn.write.commit.CommitGuard;
import dev.firn.write.commit.NewDataFiles;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.commit.WriteOutcome;
import dev.firn.write.parquet.DataFileSettings;
import dev.firn.write.spark.BoundedTable;
import dev.firn.write.spark.BufferSizes;
import dev.firn.write.spark.SparkNamespace;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One write with firn's page writer. Under Spark, {@code writeTo} drives it through firn's
 * SparkCatalog. Without Spark, the same reader and writer run on this JVM's threads.
 *
 * <p>Each task first tries to write its rows as they come, with a file open for each partition. If
 * that would make too many small files, the write starts again, and Spark shuffles and sorts the
 * rows.
 */
public final class PageWrite {
  /**
   * Without a shuffle, every task may write a file for every partition. A write aims at no more
   * files than this.
   */
  private static final int MOST_FILES = 1024;

  private static final int FEWEST_OPEN_FILES = 8;

  private final SparkNamespace spark;
  private final PinnedTable pinned;
  private final Set<String> scatteredTables;
  private final Map<String, String> summary = new HashMap<>();

  /** Whether a task has given up, because its rows must be sorted by partition. */
  private volatile boolean scattered;

  /** The number of tasks that write, if it is known. */
  private int tasks;

  /**
   * Prepares a write to a table that {@link PageWriterSupport} allows.
   *
   * @param scatteredTables the UUIDs of the tables whose rows had to be sorted earlier in this run,
   *     to which this write may add
   */
  public PageWrite(SparkNamespace spark, PinnedTable pinned, Set<String> scatteredTables) {
    this.spark = spark;
    this.pinned = pinned;
    this.scatteredTables = scatteredTables;
  }

  /** Appends the scan's rows to the table, or overwrites the table with them. */
  public WriteOutcome run(BatchScan scan, CommitGuard guard, boolean overwrite) {
    return writeAndCommit(
        guard, overwrite, (files, commit) -> write(scan, files, overwrite, commit));
  }

  /** Does the same for rows that have the table's columns, and always sorts them by partition. */
  public WriteOutcome run(Dataset<Row> rows, CommitGuard guard, boolean overwrite) {
    boolean sorted = pinned.metadata().spec().isPartitioned();
    return writeAndCommit(
        guard,
        overwrite,
        (files, commit) ->
            writeTo(
                rows, table(writers(sorted), sorted && mayShuffle(), files, commit), overwrite));
  }

  /** Writes the scan's rows as data files, and leaves it to the caller to commit them. */
  public void stage(BatchScan scan, NewDataFiles files) {
    write(scan, files, false, () -> {});
  }

  /**
   * Does the same for rows that have the table's columns.
   *
   * @param clustered whether each task's rows come one partition after another
   */
  public void stage(Dataset<Row> rows, boolean clustered, NewDataFiles files) {
    boolean partitioned = pinned.metadata().spec().isPartitioned();
    if (clustered || !partitioned) {
      writeTo(rows, table(writers(false), false, files, () -> {}), false);
      if (!scattered) {
        return;
      }
      files.delete();
    }
    writeTo(rows, table(writers(true), !clustered && mayShuffle(), files, () -> {}), false);
  }

  private WriteOutcome writeAndCommit(
      CommitGuard guard, boolean overwrite, BiConsumer<NewDataFiles, Runnable> write) {
    NewDataFiles files = new NewDataFiles(pinned);
    AtomicReference<WriteOutcome> outcome = new AtomicReference<>();
    files.write(
        guard,
        () ->
            write.accept(
                files,
                () -> outcome.set(files.commit(guard, () -> commit(guard, files, overwrite)))));
    return requireNonNull(outcome.get(), "The write ended without a commit");
  }

  private void write(BatchScan scan, NewDataFiles files, boolean overwrite, Runnable commit) {
    tasks = scan.tasks();
    if (!mustSort()) {
      if (scan.runsWithoutSpark()) {
        scan.writeTo(new PageSink(settings(false)), output -> collect(output, files));
        commitUnlessScattered(commit);
      } else {
        var writers =
            new PageDataWriter.Factory(settings(false), scan.link(), scan.perFileColumns());
        writeTo(
            scan.keyedRows(),
            table(writers, false, files, () -> commitUnlessScattered(commit)),
            overwrite);
      }
      if (!scattered) {
        return;
      }
      files.delete();
      scatteredTables.add(pinned.uuid());
    }
    // A shuffle would mix the rows of groups that must not share a data file.
    writeTo(
        scan.rows(),
        table(writers(true), mayShuffle() && !scan.hasSeveralGroups(), files, commit),
        overwrite);
  }

  private void commitUnlessScattered(Runnable commit) {
    if (!scattered) {
      commit.run();
    }
  }

  private boolean mustSort() {
    return pinned.metadata().spec().isPartitioned()
        && (scatteredTables.contains(pinned.uuid())
            || (!distributionMode().isEmpty() && mayShuffle()));
  }

  private boolean mayShuffle() {
    return !distributionMode().equalsIgnoreCase("none");
  }

  private String distributionMode() {
    return pinned.metadata().property(TableProperties.WRITE_DISTRIBUTION_MODE, "");
  }

  private void collect(TaskOutput output, NewDataFiles files) {
    files.all().addAll(output.files());
    if (output.scattered()) {
      scattered = true;
    }
  }

  /** Returns the writers for rows that have all the table's columns. */
  private PageDataWriter.Factory writers(boolean sorted) {
    return new PageDataWriter.Factory(settings(sorted), new TaskLink(), Set.of());
  }

  private PageTable table(
      PageDataWriter.Factory writers, boolean shuffles, NewDataFiles files, Runnable commit) {
    return new PageTable(
        pinned.table().name(), writers, shuffles, output -> collect(output, files), commit);
  }

  private void writeTo(Dataset<Row> rows, PageTable table, boolean overwrite) {
    summary.put("spark.app.id", spark.session().sparkContext().applicationId());
    spark.withSparkTable(
        pinned.name(), table, name -> SparkNamespace.write(rows.writeTo(name), overwrite));
  }

  private DataFileSettings settings(boolean sorted) {
    TaskCapacity capacity = spark.taskRunner().capacity();
    BufferSizes buffers = BufferSizes.of(capacity.taskMemory(), pinned.schema());
    Map<String, String> properties = pinned.metadata().properties();
    int openFiles =
        sorted
            ? FEWEST_OPEN_FILES
            : Math.max(
                FEWEST_OPEN_FILES,
                Math.min(buffers.openFiles(), MOST_FILES / Math.max(tasks, capacity.tasks())));
    return new DataFileSettings(
        pinned.table().io(),
        new BoundedTable(pinned.table(), capacity.taskMemory(), false).locationProvider(),
        pinned.schema(),
        pinned.metadata().spec(),
        MetricsConfig.forTable(pinned.table()),
        PageWriterSupport.codec(properties),
        PageWriterSupport.zstdLevel(properties),
        buffers.dictionaryBytes(),
        PropertyUtil.propertyAsLong(
            properties, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, buffers.rowGroupBytes()),
        DataFiles.targetSize(properties),
        buffers.openFileBytes(),
        openFiles,
        sorted);
  }

  private void commit(CommitGuard guard, NewDataFiles files, boolean overwrite) {
    Table table = new CatalogTable(guard, pinned.table().name());
    SnapshotUpdate<?> update;
    if (overwrite) {
      OverwriteFiles all = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
      files.all().forEach(all::addFile);
      update = all;
    } else {
      AppendFiles append = table.newAppend();
      files.all().forEach(append::appendFile);
      update = append;
    }
    summary.forEach(update::set);
    update.commit();
  }
}
