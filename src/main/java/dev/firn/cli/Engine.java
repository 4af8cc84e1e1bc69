package dev.firn.cli;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark when it is first needed, so that a run which does without never pays for it. */
final class Engine implements Supplier<SparkSession>, AutoCloseable {
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String ICEBERG_EXTENSIONS =
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  private @Nullable SparkSession spark;

  @Override
  public synchronized SparkSession get() {
    if (spark == null) {
      spark = SparkSession.builder().config(settings()).getOrCreate();
    }
    return spark;
  }

  private static SparkConf settings() {
    SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "firn");
    if (!conf.contains("spark.master")) {
      // Not under spark-submit: every core, three tries for a task, and no port open to the
      // network.
      conf.setMaster("local[*,3]")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing(
              "spark.sql.shuffle.partitions",
              String.valueOf(4 * Runtime.getRuntime().availableProcessors()));
    }
    if (!conf.getBoolean("spark.ui.enabled", true)) {
      // Spark remembers its last thousand jobs even with no page to show them on.
      Stream.of(
              "spark.ui.retainedJobs", "spark.ui.retainedStages", "spark.sql.ui.retainedExecutions")
          .forEach(key -> conf.setIfMissing(key, "10"));
    }
    String extensions = conf.get(EXTENSIONS, "");
    if (!extensions.contains(ICEBERG_EXTENSIONS)) {
      conf.set(
          EXTENSIONS,
          extensions.isBlank() ? ICEBERG_EXTENSIONS : extensions + "," + ICEBERG_EXTENSIONS);
    }
    return conf.set("spark.ui.showConsoleProgress", "false");
  }

  @Override
  public synchronized void close() {
    if (spark != null) {
      spark.stop();
    }
  }
}
