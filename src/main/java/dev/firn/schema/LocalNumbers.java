package dev.firn.schema;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites numbers with digit groups or a decimal comma into their plain spelling. */
final class LocalNumbers {
  private static final int LONGEST = 80;
  private static final Pattern WITH_POINT = form(",", "\\.");
  private static final Pattern WITH_COMMA = form(".", ",");
  private static final Pattern NOT_A_DIGIT = Pattern.compile("\\D");

  private LocalNumbers() {}

  /** Groups are of three digits or, as in India, of two before the last three. */
  private static Pattern form(String separator, String mark) {
    String gap = "[" + separator + " \\u00a0\\u202f\\u2009'’]";
    return Pattern.compile(
        "(?<sign>-?)(?<whole>[1-9]\\d{0,2}(?<gap>"
            + gap
            + ")\\d{3}(?:\\k<gap>\\d{3})*|[1-9]\\d?(?:,\\d\\d)+,\\d{3}(?=\\.|$)|0|[1-9]\\d*|)"
            + "(?:"
            + mark
            + "(?<fraction>\\d+(?:[eE][+-]?\\d{1,4})?))?");
  }

  /** What the text is under each decimal mark; empty if it is no number. */
  static Map<Habit, String> readings(String text) {
    if (text.isEmpty()
        || text.length() > LONGEST
        || text.charAt(0) > '9'
        || !Character.isDigit(text.charAt(text.length() - 1))) {
      return Map.of();
    }
    Map<Habit, String> readings = new EnumMap<>(Habit.class);
    read(WITH_POINT.matcher(text)).ifPresent(plain -> readings.put(Habit.DECIMAL_POINT, plain));
    read(WITH_COMMA.matcher(text)).ifPresent(plain -> readings.put(Habit.DECIMAL_COMMA, plain));
    return readings;
  }

  private static Optional<String> read(Matcher number) {
    if (!number.matches()) {
      return Optional.empty();
    }
    String fraction = number.group("fraction");
    return Optional.of(
        number.group("sign")
            + NOT_A_DIGIT.matcher(number.group("whole")).replaceAll("")
            + (fraction == null ? "" : "." + fraction));
  }
}
