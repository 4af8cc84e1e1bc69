package dev.firn.maintain;

import dev.firn.cursor.CursorIndex;
import dev.firn.source.spi.SourceFile;
import dev.firn.write.DeletedKeys;
import dev.firn.write.UpsertHistory;
import dev.firn.write.commit.PinnedTable;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * Decides from the cursor which of a table's tombstones count. A tombstone counts only while its
 * file is loaded in its batch, so a failed commit, an unload, a replacement, a full refresh or a
 * rollback voids it without a write to the tombstones.
 *
 * @param loads the loads that had tombstones after the table was pinned
 */
public record Tombstones(DeletedKeys store, PinnedTable pinned, List<DeletedKeys.Load> loads) {
  public static Tombstones read(DeletedKeys store, PinnedTable pinned) {
    return new Tombstones(store, pinned, store.loads(pinned));
  }

  /**
   * Returns what a write must know of the earlier batches.
   *
   * @param replaced whether the write removes a load
   */
  public UpsertHistory historyFor(
      CursorIndex index, List<SourceFile> batch, Predicate<DeletedKeys.Load> replaced) {
    return new UpsertHistory(
        loads.stream().filter(load -> !replaced.test(load) && isLoaded(load, index)).toList(),
        loads.stream().filter(replaced).toList(),
        index.fileOrder(batch));
  }

  /**
   * Removes the tombstones that will never count again. They would be ignored anyway, but only
   * until the cursor table is dropped.
   */
  public void removeVoid(CursorIndex index) {
    store.forget(pinned, loads.stream().filter(load -> isVoid(load, index)).toList());
  }

  /**
   * Returns whether a load does not count, and cannot be recorded any more. A batch that is later
   * than the watermark may yet commit, and an unfinished write may have been committed.
   */
  private static boolean isVoid(DeletedKeys.Load load, CursorIndex index) {
    return !isLoaded(load, index)
        && !load.batch().isAfter(index.watermark().orElse(Instant.MIN))
        && !index.files().of(load.url()).awaitsMerging();
  }

  private static boolean isLoaded(DeletedKeys.Load load, CursorIndex index) {
    return index.files().of(load.url()).hasLoad(load.version(), load.batch());
  }
}
