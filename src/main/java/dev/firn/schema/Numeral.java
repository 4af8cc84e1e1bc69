package dev.firn.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.DoubleStream;
import tools.jackson.core.io.NumberInput;

/** Recognises a number and measures its digits. Reused from value to value. */
final class Numeral {
  static final long LARGEST_EXACT_IN_DOUBLE = 1L << 53;
  private static final int DOUBLE_DIGITS = 17;
  private static final int SAFE_LONG_DIGITS = 18;
  private static final int MAX_EXPONENT_DIGITS = 4;

  // No type holds a longer number, and parsing one takes quadratic time.
  private static final int MAX_LENGTH = 400;

  /**
   * Fewer digits, and their power of ten, are exact as doubles, so one division rounds them right.
   */
  private static final int EXACT_DIGITS = 15;

  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> power * 10).limit(EXACT_DIGITS + 1).toArray();

  /** All the digits as one number, which means nothing if there are too many. */
  private long digits;

  private boolean fewDigits;
  private long whole;
  private int integerDigits;
  private int scale;

  /** The value of a WHOLE or BIG_WHOLE. */
  long whole() {
    return whole;
  }

  /** The value of the FRACTION that was scanned last. */
  double fraction(String text) {
    if (!fewDigits) {
      return NumberInput.parseDouble(text, true);
    }
    double size = digits / POWERS_OF_TEN[scale];
    return text.charAt(0) == '-' ? -size : size;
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
    digits = 0;
    int point = takeDigits(text, start);
    int fractionEnd =
        point < end && text.charAt(point) == '.' ? takeDigits(text, point + 1) : point;
    fewDigits = fractionEnd == end && end - start <= EXACT_DIGITS;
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
    whole = integerDigits > SAFE_LONG_DIGITS ? Long.parseLong(text) : start == 0 ? digits : -digits;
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

  private int takeDigits(String text, int from) {
    long number = digits;
    int at = from;
    for (; at < text.length(); at++) {
      int digit = text.charAt(at) - '0';
      if (digit < 0 || digit > 9) {
        break;
      }
      number = number * 10 + digit;
    }
    digits = number;
    return at;
  }

  static int skipDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
