package dev.firn.cursor;

import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One time that a file was loaded or adopted.
 *
 * @param size null if the entry was recovered after that version had gone
 * @param batch of an adoption, the mark when it was made, which it counts as later than
 * @param adoptedAt {@link Instant#MIN} unless it is an adoption
 * @param origin the URL under which an adopted file was loaded, if firn did that
 */
public record Load(
    String version,
    @Nullable Long size,
    long rows,
    Instant batch,
    Instant adoptedAt,
    @Nullable String origin) {
  static final Comparator<Load> ORDER =
      Comparator.comparing(Load::batch).thenComparing(Load::adoptedAt);

  static Load of(Entry.Loaded entry) {
    return new Load(entry.version(), entry.size(), entry.rows(), entry.batch(), Instant.MIN, null);
  }

  static Load of(Entry.Adopted entry, Instant at) {
    return new Load(
        entry.file().version(),
        entry.file().size(),
        0,
        Objects.requireNonNullElse(entry.mark(), Instant.EPOCH),
        at,
        entry.origin());
  }

  public boolean isAdopted() {
    return !adoptedAt.equals(Instant.MIN);
  }

  boolean hasRows() {
    return rows > 0 || isAdopted();
  }
}
