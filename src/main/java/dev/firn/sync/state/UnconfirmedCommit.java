package dev.firn.sync.state;

import dev.firn.catalog.SnapshotAncestors;
import dev.firn.cursor.CursorIndex;
import dev.firn.write.commit.PinnedTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A batch whose commit was sent, or was about to be, and whose outcome is not yet known. It is
 * remembered only so that the summary can count the batch if the commit turns out to have
 * succeeded.
 *
 * @param snapshot the id of the commit's snapshot
 * @param head the id of the snapshot that the batch was planned against; null if the table had none
 */
public record UnconfirmedCommit(BatchResult result, long snapshot, @Nullable Long head) {

  /**
   * Returns the files of the batch that crash recovery has recorded in the cursor. Recovery finds
   * files by their rows in the table, so it misses a file that added no rows. Such a file is loaded
   * again, and counted then.
   */
  BatchResult recovered(CursorIndex index) {
    return new BatchResult(
        result.entries().stream().filter(index::isNewestLoad).toList(),
        result.notes(),
        result.failedChecks());
  }

  /**
   * Returns whether the table's history proves that the commit failed. The cursor cannot prove
   * that, because a concurrent run that loads the same file in the same millisecond records the
   * same entry.
   */
  boolean isRuledOut(Optional<PinnedTable> now) {
    return now.flatMap(pinned -> SnapshotAncestors.since(head, pinned.metadata()))
        .filter(chain -> chain.stream().noneMatch(commit -> commit.snapshotId() == snapshot))
        .isPresent();
  }
}
