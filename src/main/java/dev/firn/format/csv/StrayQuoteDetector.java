package dev.firn.format.csv;

import dev.firn.format.io.BadFileException;
import dev.firn.format.io.LayoutSuggestion;
import dev.firn.format.spi.TextRow;
import dev.firn.format.tabular.CellShape;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Detects rows that a pair of stray quotes has merged into one value. A file that was written
 * without quoting can have a value that starts with a quote and, some lines later, a value that
 * ends in an inch mark.
 */
final class StrayQuoteDetector {
  private final String delimiter;
  private final char quote;
  private boolean usesQuoting;
  private @Nullable Long suspectLine;

  StrayQuoteDetector(String delimiter, char quote) {
    this.delimiter = delimiter;
    this.quote = quote;
  }

  /** Examines a record that has a quoted cell. */
  void add(TextRow record) {
    if (usesQuoting) {
      return;
    }
    usesQuoting = !looksLikeSeveralRows(record);
    suspectLine = suspectLine == null ? Long.valueOf(record.number()) : suspectLine;
  }

  /**
   * Holds the file if every record with quotes looks like several merged rows. The decision waits
   * for the end of the file, because any normal use of quotes shows that the file uses quoting on
   * purpose.
   */
  void finish() {
    if (suspectLine != null && !usesQuoting) {
      throw BadFileException.withSuggestions(
          suspectLine,
          "A quoted value that starts in this row spans the next lines, but each of those lines has as many cells as the header and nothing else in the file is quoted, so csv.quote may be wrong. If the value really has several lines, set csv.escape to any character to confirm that the file uses quoting.",
          List.of(LayoutSuggestion.NO_QUOTES));
    }
  }

  private boolean looksLikeSeveralRows(TextRow record) {
    String text =
        record.cells().stream()
            .map(cell -> Objects.toString(cell, ""))
            .collect(Collectors.joining(delimiter));
    Pattern between = Pattern.compile(delimiter, Pattern.LITERAL);
    List<TextRow> rows =
        text.lines()
            .filter(line -> !line.isEmpty())
            .map(line -> new TextRow(record.number(), Arrays.asList(between.split(line, -1))))
            .toList();
    return rows.size() > 1
        && record.width() > 1
        && text.indexOf(quote) < 0
        && rows.stream().allMatch(row -> row.width() == record.width())
        && rows.stream().skip(1).anyMatch(row -> CellShape.resembles(row, rows.get(0)));
  }
}
