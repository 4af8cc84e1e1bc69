package dev.firn.cursor;

import dev.firn.catalog.CatalogRefusal;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds the intent records of one write to the cursor, so that another run can finish the write
 * after a crash, and withdraws them if the catalog refuses the write. Without the withdrawal, every
 * later run would try to finish the write and fail in the same way.
 */
public final class WriteIntents {
  private final CursorTable cursor;
  private final CursorIndex index;
  private final List<Entry> withdrawals = new ArrayList<>();

  public WriteIntents(CursorTable cursor, CursorIndex index) {
    this.cursor = cursor;
    this.index = index;
  }

  /**
   * Records entries in the cursor, and remembers the intents among them for a possible withdrawal.
   */
  public void record(List<? extends Entry> entries) {
    cursor.record(index, entries);
    for (Entry entry : entries) {
      if (entry instanceof Entry.Intent intent) {
        withdrawals.add(new Entry.Intent(Entry.Intent.Kind.WITHDRAWN, intent.file(), null));
      } else if (entry instanceof Entry.Undoing intent) {
        withdrawals.add(
            new Entry.Intent(Entry.Intent.Kind.WITHDRAWN, intent.undone().file(), null));
      } else if (entry instanceof Entry.Refreshing refresh) {
        withdrawals.add(new Entry.RefreshWithdrawn(refresh.batch()));
      }
    }
  }

  /**
   * Withdraws the recorded intents if the failure is a refusal by the catalog. After any other
   * failure the write may have been committed, so the intents must stay.
   */
  public void withdrawIfRefused(Throwable failure) {
    if (CatalogRefusal.findIn(failure).isPresent()) {
      try {
        cursor.record(index, withdrawals);
      } catch (RuntimeException alsoFailed) {
        failure.addSuppressed(alsoFailed);
      }
    }
  }
}
