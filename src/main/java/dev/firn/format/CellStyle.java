package dev.firn.format;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;

/** What a cell's number stands for. Only the way it is shown tells a date from a count of days. */
enum CellStyle {
  NUMBER,
  DATE,
  DATE_TIME,
  TIME;

  private static final long MILLIS_PER_DAY = Duration.ofDays(1).toMillis();
  private static final LocalDate ZERO_1900 = LocalDate.of(1899, 12, 30);
  private static final LocalDate ZERO_1904 = LocalDate.of(1904, 1, 1);

  /** Excel counts a 29 February 1900, which never was. */
  private static final int FALSE_LEAP_DAY = 60;

  private static final int DAYS_TO_10000 = 2_957_004;

  /** In days. More is a date of which only the time is shown. */
  private static final int LONGEST_DURATION = 10_000;

  /**
   * Quoted text, escaped and padding characters, colours and locales; but not [h], [mm] or [ss].
   */
  private static final Pattern LITERALS =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^\\]]*]|general|am/pm|e[+-]");

  static CellStyle builtIn(String id) {
    if (id.matches("1[4-7]|2[7-9]|3[016]|5[0-47-8]|7[1-4]|81")) {
      return DATE;
    }
    if (id.matches("1[89]|2[01]|3[2-5]|4[5-7]|5[56]|7[5689]|80")) {
      return TIME;
    }
    return id.matches("22|77") ? DATE_TIME : NUMBER;
  }

  static CellStyle ofCode(String code) {
    String fields =
        StringUtils.substringBefore(
            LITERALS.matcher(code.toLowerCase(Locale.ROOT)).replaceAll(""), ";");
    boolean time = StringUtils.containsAny(fields, 'h', 's') || fields.contains("[m");
    if (StringUtils.containsAny(fields, 'y', 'd') || (!time && fields.contains("m"))) {
      return time ? DATE_TIME : DATE;
    }
    return time ? TIME : NUMBER;
  }

  /**
   * A stored number in its plain spelling: a number, an ISO date or timestamp, or hours and
   * minutes.
   */
  String show(String number, boolean from1904) {
    double days = Double.parseDouble(number);
    if (this == NUMBER || !(days >= 0 && days < DAYS_TO_10000 + (from1904 ? 0 : 1462))) {
      return plain(number, days);
    }
    long millis = Math.round(days * MILLIS_PER_DAY);
    long day = millis / MILLIS_PER_DAY;
    if ((this == TIME && day < LONGEST_DURATION) || (day == 0 && !from1904)) {
      // Hours go on past 24, so that no duration is cut.
      return DurationFormatUtils.formatDuration(
          millis, millis % 1000 == 0 ? "HH:mm:ss" : "HH:mm:ss.SSS");
    }
    if (day == FALSE_LEAP_DAY && !from1904) {
      return "1900-02-29";
    }
    LocalDate date =
        from1904
            ? ZERO_1904.plusDays(day)
            : ZERO_1900.plusDays(day < FALSE_LEAP_DAY ? day + 1 : day);
    LocalTime time = LocalTime.ofNanoOfDay(millis % MILLIS_PER_DAY * 1_000_000);
    return this == DATE && time.equals(LocalTime.MIDNIGHT)
        ? date.toString()
        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(date.atTime(time));
  }

  /** A cell has no whole type: 12.0 is 12, and 0.10000000000000001 is how Excel writes 0.1. */
  private static String plain(String number, double value) {
    if (NumberUtils.isDigits(number.substring(number.startsWith("-") ? 1 : 0))
        || !Double.isFinite(value)) {
      return number;
    }
    boolean ordinary = value == 0 || (Math.abs(value) >= 1e-9 && Math.abs(value) < 1e18);
    return ordinary
        ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
        : Double.toString(value);
  }
}
