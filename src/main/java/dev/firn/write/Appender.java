package dev.firn.write;

import dev.firn.catalog.LakeTable;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Appends a batch's rows to a table in one commit, through the {@link Gate}. */
public final class Appender {

  public enum Outcome {
    LANDED,
    /** Nothing landed, because of what reading found. */
    UNCLEAN,
    /** Nothing landed, because the table has changed since the pin. */
    OVERTAKEN
  }

  private final SparkLake spark;

  public Appender(SparkLake spark) {
    this.spark = spark;
  }

  /**
   * Any exception leaves open whether the rows landed; only the table can tell.
   *
   * @param readCleanly is asked once the rows are written, just before the commit
   */
  public Outcome append(Pin pin, Dataset<Row> rows, BooleanSupplier readCleanly) {
    Gate gate = new Gate(pin, readCleanly);
    try {
      return spark.withTable(
          pin.name(),
          new LakeTable(gate, pin.table().name()),
          name -> {
            write(rows, name, pin.metadata().spec().isPartitioned());
            return gate.outcome()
                .orElseThrow(() -> new IllegalStateException("The write went round the gate"));
          });
    } catch (RuntimeException e) {
      return gate.outcome().orElseThrow(() -> e);
    }
  }

  private static void write(Dataset<Row> rows, String table, boolean partitioned) {
    try {
      // Range distribution would sample its input, and so read every file twice.
      rows.writeTo(table).option("distribution-mode", partitioned ? "hash" : "none").append();
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
  }
}
