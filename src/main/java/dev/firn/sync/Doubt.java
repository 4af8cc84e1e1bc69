package dev.firn.sync;

import dev.firn.catalog.History;
import dev.firn.cursor.CursorIndex;
import dev.firn.write.Pin;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A batch whose commit was sent, or was about to be, and is not known to have landed.
 *
 * @param snapshot the id that its commit has
 * @param head the snapshot that it was planned against
 */
record Doubt(Delivery delivery, long snapshot, @Nullable Long head) {

  /** A file that left no rows is not recovered, but written again, and counted then. */
  Delivery recovered(CursorIndex index) {
    return new Delivery(delivery.entries().stream().filter(index::has).toList(), delivery.notes());
  }

  /**
   * Whether the table's history shows that the batch did not land. The cursor cannot: a rival that
   * loads the same file in the same millisecond writes the same entry.
   */
  boolean isRuledOut(Optional<Pin> now) {
    return now.flatMap(pin -> History.since(head, pin.metadata()))
        .filter(chain -> chain.stream().noneMatch(commit -> commit.snapshotId() == snapshot))
        .isPresent();
  }
}
