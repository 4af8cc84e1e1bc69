package dev.firn.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.days;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;

import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;

/**
 * The plain Spark script that a team might write instead of using firn. It infers the types of a
 * new table, and reads with the schema of an existing one. Spark's settings come from spark-submit,
 * or as system properties.
 */
public final class StockScript {
  static final String TOTAL = "quantity * price";
  static final String CONDITION = "status <> 'returned'";

  private StockScript() {}

  /**
   * Loads the files. The arguments are a folder, the format of its files, a table, and the name of
   * the workload's setting.
   */
  public static void main(String[] arguments)
      throws NoSuchTableException, TableAlreadyExistsException {
    String table = arguments[2];
    SparkSession spark = SparkSession.builder().appName("stock").getOrCreate();
    spark.sparkContext().setLogLevel("WARN");
    DataFrameReader reader =
        spark.read().format(arguments[1]).option("header", true).option("escape", "\"");
    if (spark.catalog().tableExists(table)) {
      Dataset<Row> old = spark.table(table);
      String[] added =
          Stream.of(old.columns()).filter(name -> name.startsWith("_")).toArray(String[]::new);
      reader.schema(old.drop(added).schema());
    } else {
      reader.option("inferSchema", true);
    }
    Dataset<Row> rows = withMetadataColumns(reader.load(arguments[0]));
    switch (arguments[3]) {
      case "EXISTING_TABLE" -> rows.writeTo(table).append();
      case "PARTITIONED" -> rows.writeTo(table).partitionedBy(days(col("created_at"))).create();
      case "COMPUTED" ->
          rows.where(CONDITION).withColumn("total", expr(TOTAL)).writeTo(table).create();
      case "UPSERT", "MERGE_ON_READ" -> {
        // MERGE reads its source more than once, and so refuses the counter in the row id unless
        // the rows are fixed first.
        rows.localCheckpoint().createOrReplaceTempView("changes");
        spark.sql(
            """
            merge into %s old using changes on old.id = changes.id
            when matched then update set * when not matched then insert *"""
                .formatted(table));
      }
      default -> rows.writeTo(table).create();
    }
    spark.stop();
  }

  private static Dataset<Row> withMetadataColumns(Dataset<Row> rows) {
    String run = "%016X".formatted(System.currentTimeMillis());
    String modified = "_metadata.file_modification_time";
    return rows.select(
        expr("*"),
        expr("'" + run + "' || lpad(hex(monotonically_increasing_id()), 16, '0')").as("_olake_id"),
        lit("r").as("_op_type"),
        expr("current_timestamp()").as("_olake_timestamp"),
        expr("current_timestamp()").as("_cdc_timestamp"),
        expr("string(" + modified + ")").as("_last_modified_time"),
        expr("_metadata.file_path").as("_source_file"),
        expr("concat_ws('-', _metadata.file_size, unix_micros(" + modified + "))")
            .as("_source_version"));
  }
}
