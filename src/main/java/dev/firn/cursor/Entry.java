package dev.firn.cursor;

import dev.firn.schema.Fault;
import dev.firn.schema.Header;
import dev.firn.source.SourceFile;
import java.time.Instant;
import java.util.Map;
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

  /** A file has no rows. */
  record Empty(SourceFile file, Conditions conditions) implements Entry {}

  /** A file could not be loaded. */
  record Held(SourceFile file, Fault fault, Conditions conditions) implements Entry {}

  /** Headers were given these columns. */
  record Named(Map<Header, String> columns) implements Entry {}
}
