package dev.firn.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Why a file cannot be loaded.
 *
 * @param line counted from 1, header included; in Parquet, the row
 * @param reason the cause and the fix
 */
public record Fault(@Nullable Long line, @Nullable String column, String reason)
    implements Serializable {
  private static final int MAX_QUOTED = 80;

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
