package dev.firn.read.spark;

import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.SparkMessages;
import dev.firn.format.io.BadFileException;
import dev.firn.source.spi.SourceFile;
import java.io.InterruptedIOException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.TaskKilledException;

/** Decides whether the file, the storage or the run caused an exception in a data source. */
final class SparkFailures {
  private static final int MAX_QUOTED = 300;

  private SparkFailures() {}

  /**
   * Returns the exception to throw in place of Spark's.
   *
   * @param path the name by which Spark knows the file
   */
  static RuntimeException explain(Exception thrown, String format, String path, SourceFile file) {
    RuntimeException known = BadFileException.findKnownCause(thrown);
    if (known != null) {
      return known;
    }
    if (Failure.has(thrown, TaskKilledException.class)
        || Failure.has(thrown, InterruptedException.class)
        || Failure.has(thrown, InterruptedIOException.class)) {
      return Failure.of(thrown);
    }
    String cause =
        SparkMessages.firstLine(ExceptionUtils.getRootCause(thrown)).replace(path, file.name());
    return BadFileException.of(
        "Spark cannot read the file as %s (%s). Correct the stream's options, fix the file, or exclude it."
            .formatted(format, StringUtils.abbreviate(cause, MAX_QUOTED)));
  }
}
