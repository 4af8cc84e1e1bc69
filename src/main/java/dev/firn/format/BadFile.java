package dev.firn.format;

import dev.firn.job.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.job.Words;
import dev.firn.schema.Fault;
import dev.firn.source.FileChanged;
import dev.firn.source.FileUnavailable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A fault of the file itself, as opposed to one of the storage. It holds the file. */
final class BadFile extends RuntimeException {
  static final String MEND = "Mend the file, or exclude it.";

  private final Fault fault;

  BadFile(Fault fault) {
    super(fault.reason(), null, false, false);
    this.fault = fault;
  }

  static BadFile at(long line, String reason) {
    return new BadFile(Fault.at(line, reason));
  }

  static BadFile corrupt(String what, Throwable cause) {
    return new BadFile(
        Fault.of(
            "The %s is cut off or corrupt (%s). Upload the file again, or exclude it."
                .formatted(what, Failure.rootMessage(cause))));
  }

  static BadFile unsupported(String what) {
    return new BadFile(
        Fault.of(
            "This is %s, which this version of firn does not read. Save it as CSV, JSON or XML, plain or gzip, or as Parquet; or exclude it."
                .formatted(what)));
  }

  static BadFile pastLimit(long line, String what, String limit, long value) {
    return at(
        line,
        "%s than the limit of %s. If the file is right, raise limits.%s."
            .formatted(what, Words.number(value), limit));
  }

  static BadFile recordTooLarge(long line, ReadSettings.Limits limits) {
    return pastLimit(line, "A record has more characters", "record_size", limits.recordSize());
  }

  static BadFile tooManyColumns(long line, ReadSettings.Limits limits) {
    return pastLimit(line, "The file has more columns", "columns", limits.columns());
  }

  static BadFile tooDeep(long line, ReadSettings.Limits limits) {
    return pastLimit(line, "A value has more levels of nesting", "nesting", limits.nesting());
  }

  /**
   * The exception of firn's own inside one that a parser threw, or null. It tells whether the file
   * or the storage is at fault, which the parser cannot know.
   */
  static @Nullable RuntimeException originOf(Throwable thrown) {
    for (Throwable cause : ExceptionUtils.getThrowableList(thrown)) {
      if (cause instanceof BadFile
          || cause instanceof FileChanged
          || cause instanceof FileUnavailable
          || cause instanceof Failure) {
        return (RuntimeException) cause;
      }
    }
    return null;
  }

  static void rethrowIfKnown(Throwable thrown) {
    RuntimeException origin = originOf(thrown);
    if (origin != null) {
      throw origin;
    }
  }

  Fault fault() {
    return fault;
  }
}
