package dev.firn.api;

import java.util.Map;
import java.util.Optional;

/** The released signatures, with which the build compares the real class. */
public final class StreamResult {
  private StreamResult() {}

  public String stream() {
    throw new UnsupportedOperationException();
  }

  public String table() {
    throw new UnsupportedOperationException();
  }

  public long rows() {
    throw new UnsupportedOperationException();
  }

  public long filesLoaded() {
    throw new UnsupportedOperationException();
  }

  public Map<String, String> held() {
    throw new UnsupportedOperationException();
  }

  public Optional<String> error() {
    throw new UnsupportedOperationException();
  }
}
