package dev.firn.cursor;

import dev.firn.schema.Fault;
import dev.firn.schema.Habits;
import dev.firn.schema.Header;
import dev.firn.source.SourceFile;
import java.time.Instant;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * One fact in the cursor table. Entries are only ever added, and recording one twice is harmless.
 */
public sealed interface Entry {

  /**
   * A file's rows are in the table.
   *
   * @param size null if the entry was recovered after that version had gone; so is {@code modified}
   */
  record Loaded(
      String url,
      String version,
      @Nullable Long size,
      @Nullable Instant modified,
      long rows,
      Instant batch)
      implements Entry {
    public Loaded(SourceFile file, long rows, Instant batch) {
      this(file.url(), file.version(), file.size(), file.modified(), rows, batch);
    }
  }

  /**
   * A file is taken as loaded, though firn has not read it.
   *
   * @param mark the mark at the time, which places it among the loads without moving the mark
   */
  record Adopted(SourceFile file, @Nullable Instant mark) implements Entry {}

  /** A full refresh is about to commit. Until one is recorded at or after it, any run does one. */
  record Refreshing(Instant batch) implements Entry {}

  /** A full refresh has landed, so the entries of earlier batches no longer count. */
  record Refreshed(Instant batch) implements Entry {}

  /**
   * The table has rows that no entry accounts for, so each stream must be looked at once.
   *
   * @param sequence the table's sequence number then, up to which recovery has nothing to find
   */
  record Inherited(boolean fromOlake, long sequence) implements Entry {}

  /** A stream has been looked at, and what it has pending is not in the table. */
  record Cleared(String stream) implements Entry {}

  /** Columns that only formulas use were given these types. */
  record Typed(Map<String, Type> columns) implements Entry {}

  /** Columns have shown how they spell dates or numbers. */
  record Shown(Habits habits) implements Entry {}

  /** A file has no rows. */
  record Empty(SourceFile file, Conditions conditions) implements Entry {}

  /** A file could not be loaded. */
  record Held(SourceFile file, Fault fault, Conditions conditions) implements Entry {}

  /** Headers were given these columns. */
  record Named(Map<Header, String> columns) implements Entry {}
}
