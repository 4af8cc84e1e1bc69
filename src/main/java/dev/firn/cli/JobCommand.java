package dev.firn.cli;

import dev.firn.config.JobLoader;
import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What all commands share: the options that make a job, and the handling of a failure. */
abstract class JobCommand implements Callable<Integer> {
  static final String JOB_FILE_HELP = "The job file. With --source and --warehouse none is needed.";

  @Option(
      names = "--source",
      paramLabel = "URL",
      description = "s3://bucket/prefix/ or a local folder.")
  private @Nullable String source;

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      description = "Use the local catalog in this folder.")
  private @Nullable String warehouse;

  @Option(names = "--namespace", paramLabel = "NAME", description = "The namespace of the tables.")
  private @Nullable String namespace;

  @Option(
      names = "--stream",
      paramLabel = "NAME",
      description = "Only this stream. May be repeated.")
  private List<String> streams = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Set a job key, as in --set defaults.csv.header=true.")
  private List<String> assignments = new ArrayList<>();

  @Option(names = "--json", description = "Print the result as one JSON object.")
  boolean json;

  @Option(names = "--verbose", description = "Show Spark's log and stack traces.")
  private boolean verbose;

  final Surroundings surroundings;
  final Console console;

  JobCommand(Surroundings surroundings) {
    this.surroundings = surroundings;
    this.console = surroundings.console();
  }

  abstract @Nullable String jobFile();

  abstract ExitCode run(Job job) throws InterruptedException;

  @Override
  public final Integer call() {
    if (verbose) {
      Logging.show(console);
    }
    try {
      JobLoader loader = new JobLoader(surroundings.workingFolder(), surroundings.environment());
      return run(loader.load(
              new JobLoader.Arguments(
                  jobFile(), source, warehouse, namespace, streams, assignments)))
          .number();
    } catch (Throwable thrown) { // Whatever it is, the exit code and the message must be ours.
      Failure failure = Failure.of(thrown);
      report("", failure);
      if (json) {
        console.printJson(JsonViews.failure(failure));
      }
      return ExitCode.of(failure).number();
    }
  }

  void report(String subject, Failure failure) {
    console.error(subject + failure.getMessage());
    trace(failure);
  }

  void trace(Failure failure) {
    if (verbose) {
      console.detail(ExceptionUtils.getStackTrace(failure));
    }
  }

  Progress progress() {
    return console.terminal() && !verbose ? new BarProgress(console) : new Progress(console);
  }

  /** Finds the job's streams, and warns of what is in none. */
  Streams findStreams(Job job, Source opened) {
    Streams found = Streams.find(job, opened);
    found.warnings().forEach(console::warn);
    return found;
  }
}
