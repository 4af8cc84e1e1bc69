package dev.firn.source.s3;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/**
 * Places keys on a line of numbers, so that a key halfway between two others can be guessed. Each
 * position of a key is one digit of its number, and the digit's values are the characters that have
 * been seen at that position. Text that all keys share thus takes no room on the line.
 *
 * <p>A key's number changes as more keys are seen. A poor guess costs a request, but never a file.
 */
final class KeyLine {
  /** A guess of this many characters is within the 1,024 bytes that S3 allows for a key. */
  private static final int MAX_POSITIONS = 256;

  private final List<TreeSet<Integer>> characters = new ArrayList<>();

  void see(String key) {
    int[] seen = key.codePoints().limit(MAX_POSITIONS).toArray();
    for (int i = 0; i < seen.length; i++) {
      if (i == characters.size()) {
        characters.add(new TreeSet<>());
      }
      TreeSet<Integer> possible = characters.get(i);
      // The higher digits of a counter or a date have not changed yet, but they will.
      if (possible.add(seen[i]) && seen[i] >= '0' && seen[i] <= '9') {
        "0123456789".chars().forEach(possible::add);
      }
    }
  }

  BigInteger numberOf(String key) {
    int[] given = key.codePoints().toArray();
    BigInteger number = BigInteger.ZERO;
    for (int i = 0; i < characters.size(); i++) {
      TreeSet<Integer> possible = characters.get(i);
      int digit = i < given.length ? possible.headSet(given[i]).size() : 0;
      number = number.multiply(BigInteger.valueOf(possible.size())).add(BigInteger.valueOf(digit));
    }
    return number;
  }

  /** Returns the text that has this number, or the last text on the line if there is none. */
  String keyAt(BigInteger number) {
    int[] key = new int[characters.size()];
    BigInteger rest = number;
    for (int i = key.length - 1; i >= 0; i--) {
      List<Integer> possible = List.copyOf(characters.get(i));
      BigInteger[] parts = rest.divideAndRemainder(BigInteger.valueOf(possible.size()));
      key[i] = possible.get(parts[1].intValue());
      rest = parts[0];
    }
    if (rest.signum() > 0) {
      Arrays.setAll(key, i -> characters.get(i).last());
    }
    return new String(key, 0, key.length);
  }
}
