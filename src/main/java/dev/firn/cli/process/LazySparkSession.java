package dev.firn.cli.process;

import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Memory;
import dev.firn.read.task.TaskCapacity;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Starts the Spark session when it is first requested, so that a command that does not need Spark
 * never waits for Spark to start.
 */
public final class LazySparkSession implements Supplier<SparkSession>, AutoCloseable {
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String ICEBERG_EXTENSIONS =
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  /** The smallest heap that Spark agrees to start in. */
  private static final long MIN_HEAP_BYTES = 450L << 20;

  private @Nullable SparkSession spark;
  private final WarmUp warmUp = new WarmUp();

  /** Begins to load Spark's classes in the background, without starting Spark. */
  public void prepare() {
    warmUp.add(WarmUp::sessionBuilder);
  }

  @Override
  public synchronized SparkSession get() {
    if (spark == null) {
      if (Memory.heap() < MIN_HEAP_BYTES) {
        throw Failure.userError(
            "This command needs Spark, which does not start in a heap of %d MB. Give firn %s."
                .formatted(Memory.heap() >> 20, Memory.ADVICE));
      }
      SparkConf settings = settings();
      prepare();
      warmUp.add(WarmUp::sparkSql);
      SparkContext.getOrCreate(settings);
      // Two threads that initialise Spark SQL's classes at once could deadlock.
      warmUp.await();
      warmUp.add(WarmUp::icebergWriters);
      spark = SparkSession.builder().config(settings).getOrCreate();
    }
    return spark;
  }

  private static SparkConf settings() {
    SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "firn");
    if (!conf.contains("spark.master")) {
      // firn was not started by spark-submit, so run Spark locally. Each task gets three attempts,
      // and Spark listens only on the loopback address.
      conf.setMaster("local[" + Memory.tasksAtOnce() + ",3]")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing(
              "spark.sql.shuffle.partitions",
              String.valueOf(4 * Runtime.getRuntime().availableProcessors()));
    }
    if (TaskCapacity.isLocal(conf)) {
      // In local mode the executor is this JVM. By default, Spark would end the JVM with exit code
      // 52 when a task runs out of memory.
      conf.setIfMissing("spark.executor.killOnFatalError.depth", "0");
    } else {
      // By default, Spark would size its stages for only the executors that have registered so far.
      conf.setIfMissing("spark.default.parallelism", String.valueOf(TaskCapacity.of(conf).tasks()));
    }
    if (!conf.getBoolean("spark.ui.enabled", true)) {
      // By default, Spark keeps its last thousand jobs in memory even when the web UI is off.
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
