package dev.firn.cli;

import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What all commands share: their output, and the handling of a failure. */
abstract class FirnCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print the result as one JSON object.", order = 90)
  boolean json;

  @Option(names = "--verbose", description = "Show Spark's log and stack traces.", order = 91)
  private boolean verbose;

  final Surroundings surroundings;
  final Console console;

  FirnCommand(Surroundings surroundings) {
    this.surroundings = surroundings;
    this.console = surroundings.console();
  }

  abstract ExitCode run() throws InterruptedException;

  @Override
  public final Integer call() {
    if (verbose) {
      Logging.show(console);
    }
    try {
      Compatibility.require();
      return run().number();
    } catch (Throwable thrown) { // Whatever it is, the exit code and the message must be ours.
      return fail(Failure.of(thrown)).number();
    }
  }

  ExitCode fail(Failure failure) {
    report("", failure);
    if (json) {
      console.printJson(JsonViews.failure(failure));
    }
    return ExitCode.of(failure);
  }

  void report(String subject, Failure failure) {
    console.error(subject + failure.getMessage());
    trace(failure);
  }

  /** Reports a part's failure, if it has one, and gives the exit code that this calls for. */
  ExitCode judge(String part, @Nullable Failure failure) {
    if (failure != null) {
      report(part + ": ", failure);
    }
    return ExitCode.of(failure);
  }

  void trace(Failure failure) {
    if (verbose) {
      console.detail(ExceptionUtils.getStackTrace(failure));
    }
  }

  /** Prints a result that is a text of its own. */
  void printText(String jsonField, String text) {
    if (json) {
      console.printJson(JsonViews.object(jsonField, text));
    } else {
      text.lines().forEach(console::print);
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
