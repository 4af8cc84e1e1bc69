package dev.firn.write.spark;

import dev.firn.util.JavaSerialization;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.storage.StorageLevel;
import scala.Option;

/**
 * A DataFrame that is computed once and kept on the executors.
 *
 * <p>Spark's localCheckpoint is similar, but drops the lineage, so one lost executor fails the
 * write. Here the lineage is kept, and Spark recomputes a lost partition.
 */
public final class CachedRows implements AutoCloseable {
  /** Reduces the rows of one partition to a value. It may not keep a row. */
  public interface Summary<T extends Serializable> extends Serializable {
    T of(Iterator<InternalRow> rows);
  }

  private final QueryExecution query;
  private final JavaRDD<InternalRow> stored;
  private final Dataset<Row> rows;

  public CachedRows(Dataset<Row> rows) {
    this(rows, CachedRows::store);
  }

  /**
   * Returns rows that are not copied to the cache. Each use repeats the steps after the query's
   * last shuffle, so this costs less if a second use is rare.
   */
  public static CachedRows uncopied(Dataset<Row> rows) {
    return new CachedRows(rows, query -> query.toRdd().toJavaRDD());
  }

  private CachedRows(Dataset<Row> rows, Function<QueryExecution, JavaRDD<InternalRow>> compute) {
    this.query = rows.queryExecution();
    // Tasks receive the session's settings only inside a SQL execution.
    this.stored =
        SQLExecution.withNewExecutionId(
            query, Option.apply("checkpoint"), () -> compute.apply(query));
    this.rows = query.sparkSession().internalCreateDataFrame(stored.rdd(), rows.schema(), false);
  }

  private static JavaRDD<InternalRow> store(QueryExecution query) {
    JavaRDD<InternalRow> copies =
        query.toRdd().toJavaRDD().map(InternalRow::copy).persist(StorageLevel.MEMORY_AND_DISK());
    try {
      copies.count();
      return copies;
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      copies.unpersist(false);
      throw e;
    }
  }

  public Dataset<Row> rows() {
    return rows;
  }

  /** Returns a summary of each partition. This is far cheaper than planning another query. */
  public <T extends Serializable> List<T> summarise(Summary<T> summary) {
    JavaRDD<byte[]> summaries =
        stored.mapPartitions(
            some -> List.of(JavaSerialization.toBytes(summary.of(some))).iterator());
    return SQLExecution.withSQLConfPropagated(query.sparkSession(), summaries::collect).stream()
        .map(JavaSerialization::<T>fromBytes)
        .toList();
  }

  @Override
  public void close() {
    stored.unpersist(false);
  }
}
