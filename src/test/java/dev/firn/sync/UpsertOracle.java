package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.source.spi.SourceFile;
import dev.firn.write.MemoryRows.Row;
import dev.firn.write.MemoryUpserts;
import dev.firn.write.MemoryUpserts.Commit;
import dev.firn.write.StoredRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks each commit of an upsert against the deletes of the commits before it, without using the
 * cursor or the tombstones.
 */
final class UpsertOracle {
  private final MemoryUpserts log;
  private final boolean keepsHistory;
  private int checked;

  /** The deletes that must keep older rows out. */
  private final Set<Row> inForce = new HashSet<>();

  /** The deletes that firn may count or not, because what would settle that has been destroyed. */
  private final Set<Row> inDoubt = new HashSet<>();

  /** The deletes that the last commit added to or removed from {@link #inForce}. */
  private final Set<Row> lastChanged = new HashSet<>();

  /** The number of the upload that was last loaded, by URL. */
  private final Map<String, Long> loaded = new HashMap<>();

  private List<Row> rows = List.of();

  UpsertOracle(MemoryUpserts log, boolean keepsHistory) {
    this.log = log;
    this.keepsHistory = keepsHistory;
  }

  /** Checks the commits that were made since the last call. */
  void catchUp() {
    while (checked < log.commits.size()) {
      check(log.commits.get(checked++));
    }
  }

  private void check(Commit commit) {
    lastChanged.clear();
    inForce.stream().filter(row -> removes(commit, row.file())).forEach(lastChanged::add);
    inForce.removeAll(lastChanged);
    loaded.keySet().removeIf(url -> removes(commit, url));
    List<Row> rivals = new ArrayList<>(commit.read());
    rows.stream().filter(row -> !removes(commit, row.file())).forEach(rivals::add);
    rivals.addAll(inForce);
    rivals.addAll(inDoubt);
    for (Row row : commit.read().stream().filter(read -> !read.deletes()).toList()) {
      if (keepsHistory) {
        checkKept(row, commit, rivals);
      } else if (commit.after().contains(row)) {
        assertThat(inForce)
            .as("deletes of a key that came back as " + row)
            .noneMatch(delete -> delete.k() == row.k() && delete.n() > row.n());
      } else {
        assertThat(rivals)
            .as("a reason to leave out " + row)
            .anyMatch(other -> other.k() == row.k() && other.n() >= row.n() && !other.equals(row));
      }
    }
    List<Row> deletes = commit.read().stream().filter(Row::deletes).toList();
    inForce.addAll(deletes);
    lastChanged.addAll(deletes);
    for (SourceFile file : commit.files()) {
      if (commit.read().stream().anyMatch(row -> row.file().equals(file.url()))) {
        loaded.put(file.url(), file.modified().getEpochSecond());
      }
    }
    if (keepsHistory) {
      rows.stream()
          .filter(row -> !removes(commit, row.file()))
          .forEach(row -> checkKept(row, commit, commit.read()));
      commit.ends().forEach((row, end) -> checkEnd(row, end, commit.after()));
    }
    rows = commit.after();
  }

  /** Checks that a change is a version, unless it ties with another. */
  private static void checkKept(Row row, Commit commit, List<Row> rivals) {
    if (!commit.after().contains(row)) {
      assertThat(rivals)
          .as("a reason to leave out " + row)
          .anyMatch(other -> other.k() == row.k() && other.n() == row.n() && !other.equals(row));
    }
  }

  /** Checks that a version ends at the next version or delete of its key. */
  private void checkEnd(Row row, long end, List<Row> versions) {
    Predicate<Row> isLater = other -> other.k() == row.k() && other.n() > row.n();
    long next =
        Stream.concat(versions.stream(), inForce.stream())
            .filter(isLater)
            .mapToLong(Row::n)
            .min()
            .orElse(StoredRow.CURRENT);
    if (end > next || inDoubt.stream().filter(isLater).noneMatch(delete -> delete.n() == end)) {
      assertThat(end).as("the end of the version " + row).isEqualTo(next);
    }
  }

  private static boolean removes(Commit commit, String url) {
    return commit.overwrite() || commit.removed().contains(url);
  }

  /**
   * Allows for the expiry of the last commit's snapshot. If that commit left no rows and was not
   * recorded, nothing shows that it succeeded.
   */
  void lastSnapshotExpired() {
    catchUp();
    if (checked > 0 && log.commits.get(checked - 1).read().stream().noneMatch(rows::contains)) {
      inForce.removeAll(lastChanged);
      inDoubt.addAll(lastChanged);
    }
  }

  /** Allows for the loss of the cursor, after which a void tombstone that is left may count. */
  void cursorDropped() {
    inDoubt.addAll(log.attempted);
  }

  /** Returns whether this version was the last of its file to be merged, and is still loaded. */
  boolean isLoaded(Upload upload) {
    return loaded.getOrDefault(upload.url(), 0L) == upload.n();
  }

  boolean hasLoadOf(String url) {
    return loaded.containsKey(url);
  }
}
