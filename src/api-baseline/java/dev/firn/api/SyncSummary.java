package dev.firn.api;

import java.util.List;

/** The released signatures, with which the build compares the real class. */
public final class SyncSummary {
  private SyncSummary() {}

  public int exitCode() {
    throw new UnsupportedOperationException();
  }

  public long rows() {
    throw new UnsupportedOperationException();
  }

  public long filesLoaded() {
    throw new UnsupportedOperationException();
  }

  public List<StreamResult> streams() {
    throw new UnsupportedOperationException();
  }

  public String json() {
    throw new UnsupportedOperationException();
  }
}
