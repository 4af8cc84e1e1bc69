package dev.firn.schema;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a file cannot be loaded.
 *
 * @param line counted from 1, header included; in a file that is not text, the row
 * @param reason the cause and the fix
 * @param settings any one of which may clear the hold
 */
public record Fault(
    @Nullable Long line, @Nullable String column, String reason, List<Setting> settings)
    implements Serializable {
  private static final int MAX_QUOTED = 80;

  public Fault(@Nullable Long line, @Nullable String column, String reason) {
    this(line, column, reason, List.of());
  }

  public Fault clearedBy(Setting... choices) {
    return new Fault(line, column, reason, List.of(choices));
  }

  /** The same, of an entry in an archive; of the file itself if there is none. */
  public Fault within(@Nullable String entry) {
    return entry == null
        ? this
        : new Fault(line, column, "In the entry %s: %s".formatted(quote(entry), reason), settings);
  }

  public static Fault of(String reason) {
    return new Fault(null, null, reason);
  }

  public static Fault at(long line, String reason) {
    return new Fault(line, null, reason);
  }

  /** A value from a file, short enough for a message. */
  public static String quote(String value) {
    boolean fits = value.length() <= MAX_QUOTED;
    int end =
        fits || !Character.isLowSurrogate(value.charAt(MAX_QUOTED)) ? MAX_QUOTED : MAX_QUOTED - 1;
    return '"' + (fits ? value : value.substring(0, end) + "...") + '"';
  }
}
