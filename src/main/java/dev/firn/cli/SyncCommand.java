package dev.firn.cli;

import dev.firn.catalog.Lake;
import dev.firn.job.Destination;
import dev.firn.job.Job;
import dev.firn.maintain.Compactor;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import dev.firn.sync.StreamSummary;
import dev.firn.sync.Sync;
import dev.firn.sync.SyncOptions;
import dev.firn.write.SparkLake;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sync", description = "Load what is new.")
final class SyncCommand extends JobCommand {
  @Parameters(arity = "0..1", paramLabel = "JOB.yaml", description = JOB_FILE_HELP)
  private @Nullable String file;

  @Option(names = "--compact", description = "Compact the tables afterwards.")
  private boolean compact;

  @Option(names = "--retry-held", description = "Try held files again though nothing has changed.")
  private boolean retryHeld;

  @Option(names = "--force", description = "Load even files that the table seems to hold already.")
  private boolean force;

  SyncCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  @Nullable String jobFile() {
    return file;
  }

  @Override
  ExitCode run(Job job) throws InterruptedException {
    long start = System.nanoTime();
    Destination destination = job.destination();
    try (Source source = Source.open(job.source())) {
      Streams streams = findStreams(job, source);
      try (Lake lake = Lake.open(destination, job.namespace());
          SparkLake spark = new SparkLake(surroundings.spark(), lake)) {
        List<StreamSummary> summaries;
        try (Progress progress = progress()) {
          summaries =
              new Sync(job, source, spark, new SyncOptions(force, retryHeld), progress)
                  .run(streams.all());
        }
        List<Compactor.Result> compacted =
            compact ? CompactCommand.compact(spark, streams, this) : List.of();
        print(job, streams, summaries, compacted, Duration.ofNanos(System.nanoTime() - start));
        return ExitCode.worst(
            Stream.concat(
                summaries.stream().map(SyncCommand::exitCode),
                Stream.of(CompactCommand.exitCode(compacted))));
      }
    }
  }

  private void print(
      Job job,
      Streams streams,
      List<StreamSummary> summaries,
      List<Compactor.Result> compacted,
      Duration took) {
    if (json) {
      console.printJson(
          JsonViews.sync(job.namespace(), took, summaries, streams.warnings(), compacted));
    } else {
      TextViews text = new TextViews(console);
      text.sync(job.namespace(), took, summaries);
      text.compaction(compacted);
    }
    for (StreamSummary summary : summaries) {
      if (summary.failure() != null) {
        report(summary.stream() + ": ", summary.failure());
      }
    }
  }

  private static ExitCode exitCode(StreamSummary summary) {
    return summary.failure() == null && !summary.held().isEmpty()
        ? ExitCode.HELD
        : ExitCode.of(summary.failure());
  }
}
