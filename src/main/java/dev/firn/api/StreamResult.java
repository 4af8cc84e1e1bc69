package dev.firn.api;

import dev.firn.diagnostics.Failure;
import dev.firn.sync.report.StreamSummary;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What one sync did for one stream. */
public final class StreamResult {
  private final StreamSummary summary;

  StreamResult(StreamSummary summary) {
    this.summary = summary;
  }

  /** Returns the stream's name. */
  public String stream() {
    return summary.stream();
  }

  /** Returns the name of the stream's table, without its namespace. */
  public String table() {
    return summary.table();
  }

  /** Returns the number of rows that this sync loaded. */
  public long rows() {
    return summary.rows();
  }

  /** Returns the number of files that this sync loaded. */
  public long filesLoaded() {
    return summary.filesLoaded();
  }

  /** Returns the reason for each held file by its URL, including files held by earlier syncs. */
  public Map<String, String> held() {
    Map<String, String> reasons = new TreeMap<>();
    summary.held().forEach((url, held) -> reasons.put(url, held.reason()));
    return Collections.unmodifiableMap(reasons);
  }

  /**
   * Returns how many rows fail each check, in the files that this sync loaded or held. A check
   * without failures is left out.
   */
  public Map<String, Long> failedChecks() {
    return Collections.unmodifiableMap(summary.failedChecks());
  }

  /** Returns why the stream stopped early, or empty if it did not. */
  public Optional<String> error() {
    return Optional.ofNullable(summary.failure()).map(Failure::getMessage);
  }
}
