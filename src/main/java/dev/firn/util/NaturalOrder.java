package dev.firn.util;

import java.util.Comparator;
import java.util.regex.Pattern;

/** Sorts names with the numbers in them in numeric order, so that part-9 comes before part-10. */
public final class NaturalOrder {
  /** Compares names. Two names are equal in this order only if they are the same text. */
  public static final Comparator<String> OF_NAMES =
      ((Comparator<String>) NaturalOrder::compare).thenComparing(Comparator.naturalOrder());

  private static final Pattern NUMBER = Pattern.compile("0*([0-9]+)");

  private NaturalOrder() {}

  /** Returns a text whose plain order is that of {@link #OF_NAMES}, for sorting in Spark. */
  public static String sortKey(String name) {
    return NUMBER.matcher(name).replaceAll(number -> (10_000 + number.group(1).length()) + "$1")
        + '\0'
        + name;
  }

  private static int compare(String left, String right) {
    int i = 0;
    int j = 0;
    while (i < left.length() && j < right.length()) {
      if (isDigit(left, i) && isDigit(right, j)) {
        i = skipLeadingZeros(left, i);
        j = skipLeadingZeros(right, j);
        int length = countDigits(left, i);
        int byLength = Integer.compare(length, countDigits(right, j));
        if (byLength != 0) {
          return byLength;
        }
        for (int end = i + length; i < end; i++, j++) {
          if (left.charAt(i) != right.charAt(j)) {
            return Character.compare(left.charAt(i), right.charAt(j));
          }
        }
      } else if (left.charAt(i) != right.charAt(j)) {
        return Character.compare(left.charAt(i), right.charAt(j));
      } else {
        i++;
        j++;
      }
    }
    return Integer.compare(left.length() - i, right.length() - j);
  }

  private static boolean isDigit(String text, int at) {
    return at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private static int skipLeadingZeros(String text, int from) {
    int at = from;
    while (text.charAt(at) == '0' && isDigit(text, at + 1)) {
      at++;
    }
    return at;
  }

  private static int countDigits(String text, int from) {
    int end = from;
    while (isDigit(text, end)) {
      end++;
    }
    return end - from;
  }
}
