package dev.firn.sync.batch;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.delivery.DeliveryPlan;
import dev.firn.diagnostics.Failure;
import dev.firn.job.DeliverySettings;
import dev.firn.job.StreamSettings;
import dev.firn.read.BatchStamp;
import dev.firn.source.spi.DeliveryRef;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.state.RowReplacements;
import dev.firn.sync.state.StreamReporter;
import dev.firn.write.TableRowOperations;
import dev.firn.write.UpsertHistory;
import java.time.Clock;
import java.util.List;

/**
 * Creates a {@link BatchAttempt} for each attempt to write a batch of a stream.
 *
 * @param fullRefresh whether the batch overwrites the table
 * @param firstSync whether this is the stream's first sync or a full refresh, as the rows record in
 *     {@code _op_type}
 */
public record BatchAttemptFactory(
    StreamSettings settings,
    TableRowOperations rows,
    CursorTable cursor,
    Clock clock,
    StreamReporter reporter,
    DeliveryPlan deliveries,
    boolean fullRefresh,
    boolean firstSync) {

  /**
   * Prepares a write. Chooses the batch time, which is later than the watermark, and determines the
   * files whose stored rows the batch replaces.
   */
  BatchAttempt create(NextStep.Write step, CursorIndex index) {
    return create(step, index, new BatchStamp(index.nextBatchTime(clock.instant()), firstSync));
  }

  /** Prepares the commit of rows that already have this stamp. */
  BatchAttempt create(NextStep.Write step, CursorIndex index, BatchStamp stamp) {
    RowReplacements replacements =
        new RowReplacements(
            settings, index, fullRefresh ? List.of() : step.batch(), deliveries, stamp.time());
    if (settings.keepsHistory() && !fullRefresh) {
      step.batch().forEach(this::requireHistoryKept);
    }
    EarlierUpserts earlier = EarlierUpserts.find(settings, rows, step, index);
    TableRowOperations.Batch batch =
        new TableRowOperations.Batch(
            step.batch(),
            settings.reading(),
            step.target(),
            stamp,
            fullRefresh,
            replacements.urlsToClear(),
            fullRefresh
                ? UpsertHistory.NONE
                : earlier.historyFor(step.batch(), replacements.urlsToClear()),
            null);
    // The rows that a full refresh loses can only be counted before it overwrites the table.
    List<String> lostRows =
        fullRefresh ? VanishedRows.notes(rows, step.pinned(), index, step.batch()) : List.of();
    return new BatchAttempt(
        rows, cursor, reporter, step.pinned(), index, batch, replacements, earlier, lostRows);
  }

  /**
   * Throws if a file belongs to a new copy of the whole table, whose load removes all other rows.
   */
  private void requireHistoryKept(SourceFile file) {
    DeliveryRef delivery = file.delivery();
    if (delivery != null
        && delivery.replaces() == DeliverySettings.Replaces.TABLE
        && deliveries.supersedesAny(file)) {
      throw Failure.userError(
          "The delivery %s replaces the whole table, so loading it would erase the versions that mode: history has kept. To keep them, exclude that delivery, or load it into another table. To start the history again from it, sync with --full-refresh."
              .formatted(delivery.name()));
    }
  }
}
