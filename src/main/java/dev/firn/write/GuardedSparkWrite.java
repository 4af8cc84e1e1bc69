package dev.firn.write;

import dev.firn.catalog.CatalogTable;
import dev.firn.read.BatchScan;
import dev.firn.write.commit.CommitGuard;
import dev.firn.write.commit.CommitRetries;
import dev.firn.write.commit.NewDataFiles;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.commit.WriteOutcome;
import dev.firn.write.spark.BoundedTable;
import dev.firn.write.spark.SparkNamespace;
import dev.firn.write.spark.StagingTable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Runs a Spark write on a table so that its commit passes through the {@link CommitGuard}, which
 * refuses the commit if a file was not read completely or another writer has changed the table's
 * rows or schema.
 */
public final class GuardedSparkWrite {
  private final SparkNamespace spark;

  public GuardedSparkWrite(SparkNamespace spark) {
    this.spark = spark;
  }

  WriteOutcome write(PinnedTable pinned, CommitGuard guard, Dataset<Row> rows, boolean overwrite) {
    return runGuarded(
        pinned, guard, table -> write(rows, table, overwrite, distribution(pinned.metadata())));
  }

  WriteOutcome write(PinnedTable pinned, CommitGuard guard, BatchScan scan, boolean overwrite) {
    return runGuarded(
        pinned, guard, table -> write(scan.rows(), table, overwrite, distribution(pinned, scan)));
  }

  /**
   * Overwrites a table with a transformation of its own rows, and returns the new snapshot's id.
   */
  public long rewrite(PinnedTable pinned, UnaryOperator<Dataset<Row>> change) {
    AtomicLong snapshot = new AtomicLong();
    WriteOutcome outcome =
        runGuarded(
            pinned,
            new CommitGuard(pinned, () -> true, snapshot::set),
            table ->
                write(
                    change.apply(spark.session().table(table)),
                    table,
                    true,
                    distribution(pinned.metadata())));
    if (outcome != WriteOutcome.COMMITTED) {
      throw CommitRetries.conflict(pinned);
    }
    return snapshot.get();
  }

  /**
   * Runs any write under the guard.
   *
   * @param write receives the table's name, quoted for Spark SQL
   */
  private WriteOutcome runGuarded(PinnedTable pinned, CommitGuard guard, Consumer<String> write) {
    CatalogTable table = new CatalogTable(guard, pinned.table().name());
    return retryingUnsorted(
        guard::hasSentCommit,
        alwaysSort ->
            spark.withBoundedTable(
                pinned.name(),
                new BoundedTable(table, spark.taskMemory(), alwaysSort),
                name -> guard.guard(() -> write.accept(name))));
  }

  /** Writes the scan's rows as data files, and leaves it to the caller to commit them. */
  void stage(PinnedTable pinned, BatchScan scan, NewDataFiles files) {
    stage(pinned, scan.rows(), distribution(pinned, scan), files);
  }

  /**
   * Does the same for rows that have the table's columns.
   *
   * @param clustered whether each task's rows come one partition after another
   */
  void stage(PinnedTable pinned, Dataset<Row> rows, boolean clustered, NewDataFiles files) {
    stage(pinned, rows, clustered ? "none" : distribution(pinned.metadata()), files);
  }

  private void stage(
      PinnedTable pinned, Dataset<Row> rows, String distribution, NewDataFiles files) {
    retryingUnsorted(
        () -> false,
        alwaysSort ->
            spark.withBoundedTable(
                pinned.name(),
                new StagingTable(
                    pinned.frozen().table(), files.all(), spark.taskMemory(), alwaysSort),
                table -> {
                  write(rows, table, false, distribution);
                  return table;
                }));
  }

  /**
   * Runs a write that sorts its rows by partition, and runs it again without sorting if need be.
   *
   * @param write receives whether to sort even by a floating-point partition
   */
  private static <T> T retryingUnsorted(BooleanSupplier hasSentCommit, Function<Boolean, T> write) {
    try {
      return write.apply(true);
    } catch (RuntimeException e) {
      if (hasSentCommit.getAsBoolean() || !BoundedTable.hasMixedPartitions(e)) {
        throw e;
      }
      // The rows have both 0.0 and -0.0 as partition values, which Spark sorts as equal but Iceberg
      // keeps apart. Write again without sorting, with a file open for each partition.
      return write.apply(false);
    }
  }

  /** Returns the distribution mode for a batch. A shuffle would mix the rows of its groups. */
  private static String distribution(PinnedTable pinned, BatchScan scan) {
    return scan.hasSeveralGroups() ? "none" : distribution(pinned.metadata());
  }

  /**
   * Returns the write's distribution mode. It is never range, because range partitioning samples
   * its input and so would read every file twice.
   */
  private static String distribution(TableMetadata table) {
    return table.spec().isPartitioned()
            && !table.property(TableProperties.WRITE_DISTRIBUTION_MODE, "").equalsIgnoreCase("none")
        ? "hash"
        : "none";
  }

  private static void write(
      Dataset<Row> rows, String table, boolean overwrite, String distribution) {
    SparkNamespace.write(rows.writeTo(table).option("distribution-mode", distribution), overwrite);
  }
}
