package dev.firn.write;

import dev.firn.catalog.LakeTable;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Writes a batch's rows to a table in one commit, through the {@link Gate}. */
public final class BatchWriter {

  public enum Outcome {
    LANDED,
    /** Nothing landed, because of what reading found. */
    UNCLEAN,
    /** Nothing landed, because the table has changed since the pin. */
    OVERTAKEN
  }

  private final SparkLake spark;

  public BatchWriter(SparkLake spark) {
    this.spark = spark;
  }

  /**
   * Any exception leaves open whether the rows landed; only the table can tell.
   *
   * @param overwrite whether they take the place of all that the table has
   * @param readCleanly is asked once the rows are written, just before the commit
   */
  public Outcome write(Pin pin, Dataset<Row> rows, boolean overwrite, BooleanSupplier readCleanly) {
    if (spark.lake().isRehearsal()) {
      rows.write().format("noop").mode("append").save();
      return readCleanly.getAsBoolean() ? Outcome.LANDED : Outcome.UNCLEAN;
    }
    return write(pin, new Gate(pin, readCleanly), table -> rows, overwrite);
  }

  /** Puts what a change makes of a table's rows in their place, and gives the new snapshot's id. */
  public long rewrite(Pin pin, UnaryOperator<Dataset<Row>> change) {
    Gate gate = new Gate(pin, () -> true);
    if (write(pin, gate, table -> change.apply(spark.session().table(table)), true)
        != Outcome.LANDED) {
      throw new CommitFailedException("another writer changed %s first", pin.name());
    }
    return gate.snapshot();
  }

  private Outcome write(
      Pin pin, Gate gate, Function<String, Dataset<Row>> rows, boolean overwrite) {
    try {
      return spark.withTable(
          pin.name(),
          new LakeTable(gate, pin.table().name()),
          name -> {
            write(rows.apply(name), name, overwrite, distribution(pin.metadata()));
            return gate.outcome()
                .orElseThrow(() -> new IllegalStateException("The write went round the gate"));
          });
    } catch (RuntimeException e) {
      return gate.outcome().orElseThrow(() -> e);
    }
  }

  /** Never by range, which would sample its input, and so read every file twice. */
  private static String distribution(TableMetadata table) {
    return table.spec().isPartitioned()
            && !table.property(TableProperties.WRITE_DISTRIBUTION_MODE, "").equalsIgnoreCase("none")
        ? "hash"
        : "none";
  }

  private static void write(
      Dataset<Row> rows, String table, boolean overwrite, String distribution) {
    try {

      var writer = rows.writeTo(table).option("distribution-mode", distribution);
      if (overwrite) {
        writer.overwrite(functions.lit(true));
      } else {
        writer.append();
      }
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
  }
}
