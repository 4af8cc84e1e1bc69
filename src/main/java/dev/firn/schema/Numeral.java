package dev.firn.schema;

import java.math.BigDecimal;
import java.math.BigInteger;

/** Recognises a number and measures its digits. Reused from value to value. */
final class Numeral {
  static final long LARGEST_EXACT_IN_DOUBLE = 1L << 53;
  private static final int DOUBLE_DIGITS = 17;
  private static final int SAFE_LONG_DIGITS = 18;
  private static final int MAX_EXPONENT_DIGITS = 4;

  // No type holds a longer number, and parsing one takes quadratic time.
  private static final int MAX_LENGTH = 400;

  private long whole;
  private int integerDigits;
  private int scale;

  /** The value of a WHOLE or BIG_WHOLE. */
  long whole() {
    return whole;
  }

  int integerDigits() {
    return integerDigits;
  }

  int scale() {
    return scale;
  }

  Kind scan(String text) {
    int end = text.length();
    if (end > MAX_LENGTH) {
      return Kind.TEXT;
    }
    char sign = text.charAt(0);
    int start = sign == '-' || sign == '+' ? 1 : 0;
    int point = skipDigits(text, start);
    int fractionEnd =
        point < end && text.charAt(point) == '.' ? skipDigits(text, point + 1) : point;
    boolean hasDigits = point > start || fractionEnd > point + 1;
    if (!hasDigits || (fractionEnd < end && !isExponent(text, fractionEnd))) {
      return Kind.TEXT;
    }
    boolean leadingZero = point - start > 1 && text.charAt(start) == '0';
    if (sign == '+' || leadingZero || fractionEnd == point + 1) {
      return Kind.CODE;
    }
    return point == end ? wholeNumber(text, start) : fraction(text, start, point, fractionEnd);
  }

  private Kind wholeNumber(String text, int start) {
    integerDigits = text.length() - start;
    scale = 0;
    if (integerDigits > SAFE_LONG_DIGITS && new BigInteger(text).bitLength() >= Long.SIZE) {
      return Kind.HUGE_WHOLE;
    }
    whole = Long.parseLong(text);
    return kindOf(whole);
  }

  static Kind kindOf(long value) {
    return value > LARGEST_EXACT_IN_DOUBLE || value < -LARGEST_EXACT_IN_DOUBLE
        ? Kind.BIG_WHOLE
        : Kind.WHOLE;
  }

  private Kind fraction(String text, int start, int point, int fractionEnd) {
    boolean scientific = fractionEnd < text.length();
    int exponent = scientific ? Integer.parseInt(text, fractionEnd + 1, text.length(), 10) : 0;
    scale = Math.max(0, Math.max(0, fractionEnd - point - 1) - exponent);

    int first = start;
    while (first < fractionEnd && isPadding(text.charAt(first))) {
      first++;
    }
    if (first == fractionEnd) {
      integerDigits = 0;
      return Kind.FRACTION;
    }
    int last = fractionEnd - 1;
    while (isPadding(text.charAt(last))) {
      last--;
    }
    integerDigits = Math.max(0, (first < point ? point - first : point - first + 1) + exponent);
    int significant = last - first + (first < point && last > point ? 0 : 1);
    if (significant > DOUBLE_DIGITS) {
      return Kind.LONG_FRACTION;
    }
    if (scientific || scale > DOUBLE_DIGITS || integerDigits > 15) {
      return extremeFraction(text, scientific);
    }
    return Kind.FRACTION;
  }

  /** Few digits are not enough at the edges: 1e999, 1e-999, 9007199254740993.0. */
  private static Kind extremeFraction(String text, boolean scientific) {
    double value = Math.abs(Double.parseDouble(text));
    boolean kept =
        value != 0
            && Double.isFinite(value)
            && (scientific
                || value < LARGEST_EXACT_IN_DOUBLE
                || BigDecimal.valueOf(value).compareTo(new BigDecimal(text).abs()) == 0);
    return kept ? Kind.FRACTION : Kind.LONG_FRACTION;
  }

  private static boolean isPadding(char c) {
    return c == '0' || c == '.';
  }

  private static boolean isExponent(String text, int at) {
    if ((text.charAt(at) != 'e' && text.charAt(at) != 'E') || at + 1 == text.length()) {
      return false;
    }
    char sign = text.charAt(at + 1);
    int start = sign == '-' || sign == '+' ? at + 2 : at + 1;
    int end = skipDigits(text, start);
    return end == text.length() && end > start && end - start <= MAX_EXPONENT_DIGITS;
  }

  static int skipDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
