package dev.firn.sync.batch;

import dev.firn.cursor.CursorIndex;
import dev.firn.job.StreamSettings;
import dev.firn.maintain.Tombstones;
import dev.firn.source.spi.SourceFile;
import dev.firn.write.TableRowOperations;
import dev.firn.write.UpsertHistory;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a table's earlier upserts have left behind for one batch to consider.
 *
 * @param tombstones empty if the stream is not an upsert
 */
record EarlierUpserts(Optional<Tombstones> tombstones, CursorIndex index) {
  /**
   * Looks for tombstones even if the stream has no {@code delete_when}, because another stream may
   * delete from the same table.
   */
  static EarlierUpserts find(
      StreamSettings settings, TableRowOperations rows, NextStep.Write step, CursorIndex index) {
    return new EarlierUpserts(
        Optional.ofNullable(settings.upsert())
            .map(upsert -> Tombstones.read(rows.deletedKeys(), step.pinned())),
        index);
  }

  /**
   * Returns the history for a batch that does not overwrite the table.
   *
   * @param replaced the URLs of the files whose earlier loads the batch removes
   */
  UpsertHistory historyFor(List<SourceFile> batch, Set<String> replaced) {
    return tombstones
        .map(found -> found.historyFor(index, batch, load -> replaced.contains(load.url())))
        .orElse(UpsertHistory.NONE);
  }

  /** Removes the tombstones that no longer count. The batch must have been recorded. */
  void removeVoidTombstones() {
    tombstones.ifPresent(found -> found.removeVoid(index));
  }
}
