package dev.firn.read.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.SparkMessages;
import dev.firn.format.compress.Codec;
import dev.firn.job.ReadSettings;
import dev.firn.job.SourceSettings;
import dev.firn.read.task.LocalTaskRunner;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.DaemonThreads;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.common.DynClasses;
import org.apache.spark.SparkException;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Plans a DataFrame for each file of a batch, on the driver.
 *
 * <p>Given several files at once, Spark would match CSV columns by position, take the schema of
 * Parquet, ORC and Avro from one file, and fail them all for one that is corrupt.
 */
public final class SparkFiles {
  private static final int MOST_THREADS = 16;
  private static final int REMEMBERED_SCHEMAS = 2000;
  private static final int LONGEST_HEADER = 8192;

  private static final List<String> CHANGE_THE_FIRST_LINE =
      List.of("comment", "lineSep", "encoding", "charset");

  /** Spark 4 has this class, and needs spark-avro only to know it by the name avro. */
  private static final String AVRO = "org.apache.spark.sql.avro.AvroFileFormat";

  /** The data sources that read a file alike whether they infer its schema or are given it. */
  private static final Set<String> TAKE_A_SCHEMA = Set.of("csv", "json", "xml", "parquet", "orc");

  private final Supplier<SparkSession> spark;
  private final SourceSettings source;

  /** The schemas of recent files. Inferring one takes a Spark job or two. */
  private final Map<List<Object>, StructType> schemas =
      Collections.synchronizedMap(
          new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<List<Object>, StructType> eldest) {
              return size() > REMEMBERED_SCHEMAS;
            }
          });

  public SparkFiles(Supplier<SparkSession> spark, SourceSettings source) {
    this.spark = spark;
    this.source = source;
  }

  /**
   * Returns the plan for each file, by the file's URL. A file that Spark cannot read gets a plan
   * that holds it.
   *
   * @param tasks how many tasks Spark can run at once
   */
  public Map<String, SparkFile> plan(
      List<SourceFile> files, ReadSettings.Spark reader, TargetSchema target, int tasks) {
    SourceFileSystem.Mount mount = SourceFileSystem.share(spark.get().sparkContext(), source);
    mount.open();
    Reading reading =
        new Reading(reader, provider(reader.format()), options(reader, target), mount, target);
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Math.min(MOST_THREADS, 2 * tasks), new DaemonThreads("firn-plan"));
    try {
      Map<String, Future<SparkFile>> started = new HashMap<>();
      files.forEach(file -> started.put(file.url(), threads.submit(() -> plan(file, reading))));
      Map<String, SparkFile> plans = new HashMap<>();
      started.forEach((url, plan) -> plans.put(url, LocalTaskRunner.await(plan::get)));
      return plans;
    } finally {
      threads.shutdownNow();
    }
  }

  /** What the files of one batch have in common. */
  private record Reading(
      ReadSettings.Spark reader,
      String provider,
      Map<String, String> options,
      SourceFileSystem.Mount mount,
      TargetSchema target) {}

  private String provider(String format) {
    if (format.isEmpty()) {
      throw Failure.userError(
          "The stream has reader: spark from the job's defaults, but no format. Set format to a Spark data source, such as csv.");
    }
    String provider =
        format.equals("avro") && DynClasses.builder().impl(AVRO).orNull().build() != null
            ? AVRO
            : format;
    try {
      DataSource.lookupDataSource(provider, SQLConf.get());
      return provider;
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw Failure.userError(
          "Spark cannot use the data source %s, which format names (%s). %s"
              .formatted(format, SparkMessages.firstSentence(e), howToAdd(format)),
          e);
    }
  }

  private String howToAdd(String format) {
    String option = "Give spark-submit --packages %s, or that jar in --jars.";
    return switch (format) {
      case "avro" -> option.formatted("org.apache.spark:spark-avro_2.12:" + spark.get().version());
      case "xml" -> option.formatted("com.databricks:spark-xml_2.12:0.18.0");
      default ->
          "Correct the name, or give spark-submit the data source's jar with --jars or --packages.";
    };
  }

  private static Map<String, String> options(ReadSettings.Spark reader, TargetSchema target) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (TextChecks.FORMATS.contains(reader.format())) {
      // Spark's default turns whatever it cannot parse into nulls.
      options.put("mode", TextChecks.STRICT_MODE);
    }
    ZoneId zone = target.rules().timezone();
    if (zone != null) {
      options.put("timeZone", zone.getId());
    }
    options.putAll(reader.options());
    reader.secrets().forEach((name, secret) -> options.put(name, secret.reveal()));
    return options;
  }

  private SparkFile plan(SourceFile file, Reading reading) {
    String format = reading.reader().format();
    // A Hadoop setting can make Spark skip the Avro files that have another extension.
    String path = reading.mount().pathOf(file, format.equals("avro") ? ".avro" : "");
    if (file.size() == 0) {
      return SparkFile.empty(path);
    }
    try {
      // This comes before the watch, which must see only what the data source opens.
      String header = checkStart(file, path, reading.reader());
      try (SourceStream.Watch watch = SourceStream.watch(file)) {
        Dataset<Row> rows = load(path, header == null ? file.asListed() : header, reading);
        SparkFile plan = SparkFile.of(reading.mount(), path, rows, format, watch::wasOpened);
        watch.rethrowFailure();
        return plan;
      }
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      if (isFailureOfSpark(e)) {
        throw Failure.of(e);
      }
      RuntimeException cause = SparkFailures.explain(e, format, path, file);
      if (cause instanceof Failure) {
        throw cause;
      }
      return SparkFile.failing(path, cause);
    }
  }

  /**
   * Returns a file's DataFrame.
   *
   * @param schemaKey is equal for the files that must have the same schema
   */
  private Dataset<Row> load(String path, Object schemaKey, Reading reading) {
    ReadSettings.Spark reader = reading.reader();
    DataFrameReader frames =
        spark.get().read().format(reading.provider()).options(reading.options());
    if (!TAKE_A_SCHEMA.contains(reader.format())) {
      return frames.load(path);
    }
    List<Object> key = List.of(schemaKey, reader.format(), reading.options());
    StructType schema = schemas.get(key);
    Dataset<Row> inferred = null;
    if (schema == null) {
      inferred = frames.load(path);
      schema = inferred.schema();
      schemas.put(key, schema);
    }
    StructType wanted =
        GuessedTypes.appliesTo(reader)
            ? GuessedTypes.keepingText(schema, reading.target())
            : schema;
    return inferred != null && wanted.equals(schema) ? inferred : frames.schema(wanted).load(path);
  }

  /** Checks the compression of a text file, and returns its {@link #lineThatDecidesSchema}. */
  private @Nullable String checkStart(SourceFile file, String path, ReadSettings.Spark reader)
      throws IOException {
    if (!TextChecks.isText(reader.format())) {
      return null;
    }
    Path mounted = new Path(path);
    try (InputStream in =
        mounted.getFileSystem(spark.get().sparkContext().hadoopConfiguration()).open(mounted)) {
      String head = new String(in.readNBytes(LONGEST_HEADER), ISO_8859_1);
      boolean compressed =
          TextChecks.requireUnpackable(StringUtils.left(head, Codec.HEAD_SIZE), file.name());
      return compressed ? null : lineThatDecidesSchema(head, reader);
    }
  }

  /**
   * Returns the first line of a CSV file if Spark would take the schema from that line alone, so
   * that the files which start with it can share one inference. Returns null otherwise.
   */
  private static @Nullable String lineThatDecidesSchema(String head, ReadSettings.Spark reader) {
    if (!reader.format().equals("csv")
        || reader.isOn("inferSchema")
        || reader.isOn("multiLine")
        || CHANGE_THE_FIRST_LINE.stream().anyMatch(reader.options()::containsKey)) {
      return null;
    }
    String line = head.substring(0, Math.max(0, StringUtils.indexOfAny(head, '\r', '\n')));
    // Spark skips a blank line.
    return line.chars().anyMatch(c -> c < 128 && Character.isLetterOrDigit(c)) ? line : null;
  }

  /**
   * Returns whether a job was cancelled or lost its executors, which says nothing about the file.
   * Spark gives such a failure neither a cause nor the class of an error in the data.
   */
  @SuppressWarnings("deprecation") // Spark 3.5 has no other name for getErrorClass.
  private boolean isFailureOfSpark(Exception thrown) {
    return spark.get().sparkContext().isStopped()
        || (thrown instanceof SparkException job
            && job.getCause() == null
            && (job.getErrorClass() == null || job.getErrorClass().contains("JOB_CANCELLED")));
  }
}
