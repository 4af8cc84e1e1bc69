package dev.firn.write;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.LogicalRDD;

/** Rows that are computed once and kept on the executors, as a MERGE scans its source twice. */
final class Checkpoint implements AutoCloseable {
  private final Dataset<Row> rows;

  Checkpoint(Dataset<Row> rows) {
    this.rows = rows.localCheckpoint();
  }

  Dataset<Row> rows() {
    return rows;
  }

  @Override
  public void close() {
    if (rows.queryExecution().analyzed() instanceof LogicalRDD stored) {
      stored.rdd().unpersist(false);
    }
  }
}
