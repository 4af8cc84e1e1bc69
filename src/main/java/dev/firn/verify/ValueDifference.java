package dev.firn.verify;

import org.jspecify.annotations.Nullable;

/**
 * The first place where a file and its rows in the table differ.
 *
 * @param entry the archive entry of the line, if the file is an archive
 * @param line null if the table has a row that comes from no line, or the place was not looked for
 * @param column null if a whole row is missing or surplus
 * @param reason the difference, in words that follow the place
 */
public record ValueDifference(
    @Nullable String entry, @Nullable Long line, @Nullable String column, String reason) {
  static final ValueDifference SOMEWHERE =
      new ValueDifference(
          null, null, null, "its values differ; run verify --values --file on it to see where");

  ValueDifference and(String more) {
    return new ValueDifference(entry, line, column, reason + more);
  }
}
