package dev.firn.sync.infer;

import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.commons.text.similarity.LongestCommonSubsequence;

/** Judges whether two cleaned column names may mean the same. */
final class SimilarNames {
  private static final int LETTERS_PER_EDIT = 5;
  private static final int SHORTEST_ABBREVIATION = 3;

  private SimilarNames() {}

  /**
   * Returns whether each word of one name is in the other, perhaps shortened or spelt differently.
   * Words are compared one by one, because min_price and max_price differ in only two letters.
   */
  static boolean areSimilar(String one, String other) {
    return one.replace("_", "").equals(other.replace("_", ""))
        || hasWordsOf(one, other)
        || hasWordsOf(other, one);
  }

  /** Returns whether the names belong to a series, as sales_2025 and sales_2026 do. */
  static boolean differOnlyInNumbers(String one, String other) {
    return one.replaceAll("\\d+", "0").equals(other.replaceAll("\\d+", "0"));
  }

  private static boolean hasWordsOf(String name, String other) {
    List<String> words = List.of(StringUtils.split(name, '_'));
    return List.of(StringUtils.split(other, '_')).stream()
        .allMatch(wanted -> words.stream().anyMatch(word -> isSameWord(word, wanted)));
  }

  private static boolean isSameWord(String one, String other) {
    if (one.charAt(0) != other.charAt(0)) {
      return false;
    }
    int longer = Math.max(one.length(), other.length());
    int shorter = Math.min(one.length(), other.length());
    boolean isAbbreviation =
        shorter >= SHORTEST_ABBREVIATION
            && new LongestCommonSubsequence().apply(one, other) == shorter;
    return isAbbreviation
        || new LevenshteinDistance(longer / LETTERS_PER_EDIT).apply(one, other) >= 0;
  }
}
