package dev.firn.api;

import dev.firn.cli.command.SyncRun;
import java.util.List;

/** What one sync did. */
public final class SyncSummary {
  private final int exitCode;
  private final List<StreamResult> streams;
  private final String json;

  SyncSummary(SyncRun.Result result, String json) {
    this.exitCode = result.code().number();
    this.streams = result.streams().stream().map(StreamResult::new).toList();
    this.json = json;
  }

  /**
   * Returns the code with which {@code firn sync} would exit: 0 if every file in scope is in its
   * table, and 3 if a file is held.
   */
  public int exitCode() {
    return exitCode;
  }

  /** Returns the number of rows that this sync loaded. */
  public long rows() {
    return streams.stream().mapToLong(StreamResult::rows).sum();
  }

  /** Returns the number of files that this sync loaded. */
  public long filesLoaded() {
    return streams.stream().mapToLong(StreamResult::filesLoaded).sum();
  }

  /** Returns the result of each stream, in the order of their names. */
  public List<StreamResult> streams() {
    return streams;
  }

  /** Returns the whole summary, with warnings and notes, as {@code sync --json} prints it. */
  public String json() {
    return json;
  }

  @Override
  public String toString() {
    return json;
  }
}
