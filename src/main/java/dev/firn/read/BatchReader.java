package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.job.SourceSettings;
import dev.firn.schema.Target;
import dev.firn.source.SourceFile;
import java.time.Instant;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Reads batches of a source's files on Spark's executors. */
public final class BatchReader implements Surveyor {
  private final Supplier<SparkSession> spark;
  private final SourceSettings source;

  public BatchReader(Supplier<SparkSession> spark, SourceSettings source) {
    this.spark = spark;
    this.source = source;
  }

  /**
   * Prepares to read files as rows of the target's table. Nothing is read until the rows are used.
   *
   * @param progress is told, from any thread, how many files have been read
   */
  public Reading read(
      List<SourceFile> files,
      ReadSettings settings,
      Target target,
      Stamp stamp,
      IntConsumer progress) {
    RowProgram program =
        target.choice().hasFormulas()
            ? Formulas.parse(settings.values().choice()).compile(spark.get(), target)
            : null;
    return new Reading(
        spark.get(), files, new ReadPlan(source, settings, target, stamp, program, true), progress);
  }

  /** Prepares to read whatever rows the files give, with no formula and for no table. */
  public Reading look(
      List<SourceFile> files, ReadSettings settings, Target target, IntConsumer progress) {
    return new Reading(
        spark.get(),
        files,
        new ReadPlan(source, settings, target, new Stamp(Instant.EPOCH, false), null, false),
        progress);
  }

  public SparkSession spark() {
    return spark.get();
  }

  @Override
  public List<FileReport> survey(
      List<SourceFile> files, ReadSettings settings, Target target, IntConsumer progress) {
    try (Reading reading = look(files, settings, target, progress)) {

      reading.rows().write().format("noop").mode("append").save();
      return reading.reports();
    }
  }
}
