package dev.firn.source;

/** A listed file cannot be read until someone restores it. The message says how. */
public final class FileUnavailable extends RuntimeException {
  FileUnavailable(String causeAndFix) {
    super(causeAndFix);
  }
}
