package dev.firn.api;

import java.util.Optional;

/** The released signatures, with which the build compares the real class. */
public final class FirnException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private FirnException() {}

  public int exitCode() {
    throw new UnsupportedOperationException();
  }

  public Optional<SyncSummary> summary() {
    throw new UnsupportedOperationException();
  }
}
