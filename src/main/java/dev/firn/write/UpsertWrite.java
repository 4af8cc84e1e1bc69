package dev.firn.write;

import dev.firn.read.BatchScan;
import dev.firn.schema.rules.UpsertSettings;
import dev.firn.write.commit.CommitGuard;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.commit.WriteOutcome;
import dev.firn.write.page.PageWrite;
import dev.firn.write.page.PageWriterSupport;
import dev.firn.write.spark.SparkNamespace;
import java.util.HashSet;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;

/**
 * Writes one batch of an upsert stream, so that the table keeps the newest row of each key, and
 * each delete leaves a tombstone (see {@link DeletedKeys}).
 */
record UpsertWrite(
    SparkNamespace spark, PinnedTable pinned, TableRowOperations.Batch batch, CommitGuard guard) {
  WriteOutcome run(UpsertSettings upsert, BatchScan scan) {
    ComparedColumns compared = UpsertResolver.columns(batch.target(), upsert);
    return new DeletedKeysTable(spark)
        .withTombstones(
            values(),
            batch.history().deletes(),
            compared,
            tombstones -> {
              UpsertResolver resolver =
                  new UpsertResolver(columns(), compared, batch.history().files(), tombstones);
              Dataset<Row> rows = resolver.markNewest(columns().toPositional(scan.rows()), batch);
              return upsert.deleteWhen() == null
                  ? writeWithoutDeletes(resolver, rows)
                  : writeWithDeletes(resolver, compared, rows);
            });
  }

  private WriteOutcome writeWithoutDeletes(UpsertResolver resolver, Dataset<Row> rows) {
    if (startsEmpty()) {
      return insert(newest(rows));
    }
    try (CachedRows read = new CachedRows(newest(rows))) {
      return merge(resolver, read.rows());
    }
  }

  /**
   * Writes rows of which some may be deletes. Every delete gets a tombstone, even if the batch or
   * the table has a newer row for its key, because that row's file may be unloaded later. The
   * deletes are counted as they pass, so a batch that has none runs no further Spark job.
   */
  private WriteOutcome writeWithDeletes(
      UpsertResolver resolver, ComparedColumns compared, Dataset<Row> rows) {
    LongAccumulator deletes = spark.session().sparkContext().longAccumulator();
    Dataset<Row> needed =
        rows.where(
            functions
                .when(resolver.deletes(), countAndAccept(deletes))
                .otherwise(functions.col(UpsertResolver.NEWEST)));
    try (CachedRows read =
        startsEmpty() ? CachedRows.fromShuffle(needed) : new CachedRows(needed)) {
      guard.beforeSending(
          snapshot -> {
            if (deletes.sum() > 0) {
              new DeletedKeysTable(spark)
                  .add(
                      values(),
                      compared,
                      read.rows().where(resolver.deletes()),
                      deletes.sum(),
                      snapshot);
            }
          });
      return startsEmpty()
          ? insert(newest(read.rows()).where(functions.not(resolver.deletes())))
          : merge(resolver, newest(read.rows()));
    }
  }

  private static Column countAndAccept(LongAccumulator rows) {
    UDF0<Boolean> count =
        () -> {
          rows.add(1);
          return true;
        };
    return functions.udf(count, DataTypes.BooleanType).asNondeterministic().apply();
  }

  private static Dataset<Row> newest(Dataset<Row> rows) {
    return rows.where(UpsertResolver.NEWEST).drop(UpsertResolver.NEWEST);
  }

  /** Returns whether no stored row or tombstone can compete with the batch's rows. */
  boolean startsEmpty() {
    return batch.overwrite() || pinned.head() == null;
  }

  private WriteOutcome insert(Dataset<Row> rows) {
    Dataset<Row> named = columns().toRealNames(rows);
    return PageWriterSupport.obstacle(pinned.metadata()).isEmpty()
        ? new PageWrite(spark, pinned, new HashSet<>()).run(named, guard, batch.overwrite())
        : new GuardedSparkWrite(spark).write(pinned, guard, named, batch.overwrite());
  }

  private WriteOutcome merge(UpsertResolver resolver, Dataset<Row> rows) {
    if (!guard.wasReadCleanly()) {
      return WriteOutcome.REJECTED;
    }
    return new GuardedSparkWrite(spark)
        .runGuarded(
            pinned,
            guard,
            table ->
                new MergeStatement(spark.session(), columns(), table)
                    .upsert(resolver, batch.replaced(), rows));
  }

  private PositionalColumns columns() {
    return new PositionalColumns(pinned);
  }

  private TombstoneValues values() {
    return new TombstoneValues(pinned, batch.settings().values());
  }
}
