package dev.firn.api;

import dev.firn.cli.process.ExitCode;
import dev.firn.diagnostics.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure to load or to sync a job. Its message names the place, the cause and the fix. */
public final class FirnException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int exitCode;
  private final transient @Nullable SyncSummary summary;

  FirnException(Failure failure) {
    this(failure.getMessage(), ExitCode.of(failure).number(), null);
  }

  FirnException(String message, int exitCode, @Nullable SyncSummary summary) {
    super(message);
    this.exitCode = exitCode;
    this.summary = summary;
  }

  /** Returns 1 if running again may succeed, or 2 if something must be fixed first. */
  public int exitCode() {
    return exitCode;
  }

  /** Returns what the streams loaded all the same, or empty if the sync failed as a whole. */
  public Optional<SyncSummary> summary() {
    return Optional.ofNullable(summary);
  }
}
