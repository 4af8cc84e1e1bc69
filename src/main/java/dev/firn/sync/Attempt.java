package dev.firn.sync;

import static java.util.Objects.requireNonNull;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.Entry;
import dev.firn.format.FileReport;
import dev.firn.read.Stamp;
import dev.firn.source.SourceFile;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One write of a batch. Its findings are there once the gate has asked whether it is clean. */
final class Attempt {
  private final List<SourceFile> batch;
  private final Stamp stamp;
  private final CursorIndex index;
  private final boolean refresh;
  private final Findings findings;
  private @Nullable Delivery delivery;

  /** The findings are still empty. */
  Attempt(
      List<SourceFile> batch, Stamp stamp, CursorIndex index, boolean refresh, Findings findings) {
    this.batch = batch;
    this.stamp = stamp;
    this.index = index;
    this.refresh = refresh;
    this.findings = findings;
  }

  /** Whether it has had its reports. The gate asks again when Iceberg retries the commit. */
  boolean isJudged() {
    return delivery != null;
  }

  void judge(List<FileReport> reports) {
    findings.add(batch, reports);
    delivery = Delivery.of(batch, reports, stamp.time(), url -> !refresh && index.wasLoaded(url));
  }

  boolean isClean() {
    return findings.isClean() && (findings.rows() > 0 || refresh);
  }

  /** Records, before the commit, what a crash after it must not lose. */
  void announce(CursorTable cursor, Tallies tallies) {
    // The rows do not tell that a column has shown both orders of day and month.
    cursor.record(index, findings.newHabits(index));
    if (refresh) {
      // An overwrite leaves no rows that tell what it removed.
      cursor.record(index, List.of(new Entry.Refreshing(stamp.time())));
    } else {
      tallies.doubt(delivery());
    }
  }

  List<SourceFile> batch() {
    return batch;
  }

  Instant time() {
    return stamp.time();
  }

  Findings findings() {
    return findings;
  }

  Delivery delivery() {
    return requireNonNull(delivery);
  }
}
