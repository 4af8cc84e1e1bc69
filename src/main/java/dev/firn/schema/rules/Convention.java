package dev.firn.schema.rules;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A date order or a decimal mark. Each convention has an opposite, and a value such as "04/05/2026"
 * or "1,234" does not show which of the two its writer used. A value <em>proves</em> a convention
 * if it is valid only under that convention, as "25/04/2026" proves that the day comes first.
 *
 * <p>The names of the constants are stored in the cursor table and in the text by which firn
 * detects a change of settings, so they must never change.
 */
public enum Convention {
  DAY_FIRST("date_order", "dmy"),
  /**
   * The day comes first in dates with dots, as "25.04.2026" proves. This is separate from {@link
   * #DAY_FIRST}, because such a date says nothing about dates with slashes.
   */
  DOTTED_DAY_FIRST("date_order", "dmy"),
  MONTH_FIRST("date_order", "mdy"),
  DECIMAL_POINT("decimal_mark", "\".\""),
  DECIMAL_COMMA("decimal_mark", "\",\"");

  private final String key;
  private final String value;

  Convention(String key, String value) {
    this.key = key;
    this.value = value;
  }

  public Convention opposite() {
    return switch (this) {
      case DAY_FIRST, DOTTED_DAY_FIRST -> MONTH_FIRST;
      case MONTH_FIRST -> DAY_FIRST;
      case DECIMAL_POINT -> DECIMAL_COMMA;
      case DECIMAL_COMMA -> DECIMAL_POINT;
    };
  }

  /** Returns whether a value is the same under both conventions, as "05/05/2026" is. */
  public static boolean readingsAgree(Map<Convention, String> readings) {
    return readings.size() == 2 && Set.copyOf(readings.values()).size() == 1;
  }

  /** Returns the job setting that states this convention, such as {@code date_order: dmy}. */
  public SuggestedSetting setting() {
    return SuggestedSetting.of(key, value);
  }

  /**
   * Returns this convention or its opposite, whichever is in the set. Returns null if the set has
   * both or neither.
   */
  public @Nullable Convention decideFrom(Set<Convention> observed) {
    if (observed.contains(this) == observed.contains(opposite())) {
      return null;
    }
    return observed.contains(this) ? this : opposite();
  }
}
