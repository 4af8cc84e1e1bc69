package dev.firn.cli;

import dev.firn.catalog.Lake;
import dev.firn.job.Destination;
import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.job.OlakeProgress;
import dev.firn.job.SourceSettings;
import dev.firn.maintain.Compactor;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import dev.firn.sync.StreamSummary;
import dev.firn.sync.Sync;
import dev.firn.sync.SyncOptions;
import dev.firn.write.SparkLake;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a sync, and the run that they describe, wherever the job comes from. */
final class SyncRun {
  /** What came of a run. */
  record Result(ExitCode code, Duration took, List<StreamSummary> streams) {}

  @Option(names = "--compact", description = "Compact the tables afterwards.")
  private boolean compact;

  @Option(names = "--dry-run", description = "Read what is new and report on it, changing nothing.")
  private boolean dryRun;

  @Option(names = "--retry-held", description = "Try held files again though nothing has changed.")
  private boolean retryHeld;

  @Option(
      names = "--full-refresh",
      description = "Replace each table's rows with those of the files, in one commit.")
  private boolean fullRefresh;

  @Option(
      names = "--adopt",
      description = "Take files that the table seems to hold already as loaded.")
  private boolean adopt;

  @Option(names = "--force", description = "Load even files that the table seems to hold already.")
  private boolean force;

  @Option(
      names = "--fail-on",
      paramLabel = "WHEN",
      description = "When held files give exit code 3: held (the default), new-held or never.")
  private FailOn failOn = FailOn.HELD;

  @Option(
      names = "--report",
      paramLabel = "URL",
      description = "Save the JSON summary here, whatever the outcome.")
  private @Nullable String reportUrl;

  private final FirnCommand command;
  private Optional<SourceSettings> source = Optional.empty();

  SyncRun(FirnCommand command) {
    this.command = command;
  }

  Result run(Job job, Optional<Map<String, OlakeProgress>> olakeState) throws InterruptedException {
    long start = System.nanoTime();
    source = job.givenSource();
    if (report().filter(OutputFile::isInSource).isPresent()) {
      throw Failure.needsPerson(
          "--report lies inside the source, where it would be taken for data. Choose another place.");
    }
    if (adopt && (force || fullRefresh)) {
      throw Failure.needsPerson(
          "--adopt passes over files that %s would load. Keep one."
              .formatted(force ? "--force" : "--full-refresh"));
    }
    if (dryRun && compact) {
      throw Failure.needsPerson("--dry-run changes nothing, so it cannot --compact. Keep one.");
    }
    SyncOptions options = new SyncOptions(force, adopt, retryHeld, fullRefresh, olakeState);
    Destination destination = job.destination();
    if (destination instanceof Destination.Local local) {
      Yarn.requireLasting(
          local.warehouse(), command.surroundings.workingFolder(), System.getProperties());
    }
    try (Source opened = Source.open(job.source())) {
      Streams streams = command.findStreams(job, opened);
      try (Lake lake =
              dryRun
                  ? Lake.rehearse(destination, job.namespace())
                  : Lake.open(destination, job.namespace());
          SparkLake spark = new SparkLake(command.surroundings.spark(), lake)) {
        List<StreamSummary> summaries;
        try (Progress progress = command.progress()) {
          summaries = new Sync(job, opened, spark, options, progress).run(streams.all());
        }
        List<Compactor.Result> compacted =
            compact ? CompactCommand.compact(spark, streams, command) : List.of();
        return conclude(
            job, streams, summaries, compacted, Duration.ofNanos(System.nanoTime() - start));
      }
    }
  }

  boolean isDryRun() {
    return dryRun;
  }

  private Result conclude(
      Job job,
      Streams streams,
      List<StreamSummary> summaries,
      List<Compactor.Result> compacted,
      Duration took) {
    ExitCode code =
        ExitCode.worst(
            Stream.concat(
                summaries.stream().map(failOn::exitCode),
                Stream.of(CompactCommand.exitCode(compacted))));
    Map<String, Object> summary =
        JsonViews.sync(job.namespace(), dryRun, took, summaries, streams.warnings(), compacted);
    ExitCode saved = save(summary, code);
    if (command.json) {
      command.console.printJson(JsonViews.withExitCode(summary, saved));
    } else {
      TextViews text = new TextViews(command.console);
      text.sync(job.namespace(), dryRun, took, summaries);
      text.compaction(compacted);
    }
    for (StreamSummary stream : summaries) {
      if (stream.failure() != null) {
        command.report(stream.stream() + ": ", stream.failure());
      }
    }
    return new Result(saved, took, summaries);
  }

  /** The source decides where a report may go, even if the rest of the job is at fault. */
  ExitCode saveFailure(
      Failure failure, ExitCode code, Supplier<Optional<SourceSettings>> sourceIfKnown) {
    if (reportUrl != null && source.isEmpty()) {
      source = sourceIfKnown.get();
    }
    return save(JsonViews.failure(failure), code);
  }

  /** Saves the report, if one is wanted. The run fails if it cannot. */
  private ExitCode save(Map<String, Object> summary, ExitCode code) {
    try {
      report()
          .filter(report -> !report.isInSource())
          .ifPresent(report -> report.write(JsonViews.withExitCode(summary, code)));
      return code;
    } catch (Failure failure) {
      command.report("--report: ", failure);
      return ExitCode.worst(Stream.of(code, ExitCode.of(failure)));
    }
  }

  private Optional<OutputFile> report() {
    return Optional.ofNullable(reportUrl)
        .map(url -> OutputFile.at(url, command.surroundings.workingFolder(), source));
  }
}
