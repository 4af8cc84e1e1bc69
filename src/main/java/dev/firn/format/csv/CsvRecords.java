package dev.firn.format.csv;

import dev.firn.format.io.BadFileException;
import dev.firn.format.io.LayoutSuggestion;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.format.spi.TextRow;
import dev.firn.format.tabular.Delimiters;
import dev.firn.format.tabular.HeaderDetector;
import dev.firn.format.tabular.NonDataRowDetector;
import dev.firn.format.tabular.SingleColumnCheck;
import dev.firn.job.CsvSettings;
import dev.firn.schema.names.Header;
import dev.firn.util.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the header of a CSV file and then its rows, checking that each row has the header's width.
 */
final class CsvRecords implements Format.Records {
  private static final int LONGEST_FOOTER = 20;

  private final CsvTokenizer lines;
  private final CsvLayout layout;
  private final CsvSettings settings;
  private final RecordBuilder builder;
  private final Supplier<List<TextRow>> footer;
  private final NonDataRowDetector nonDataRows;
  private RecordColumn[] columns = {};
  private @Nullable TextRow firstDataRow;
  private boolean skippedHeader;

  /** The number of cells in the header, not counting empty cells at its end. */
  private int namedCells;

  /**
   * The first position at which a cell of only white space is treated as padding instead of a
   * value. This is the position after the header's last name, or a later position if the table
   * already has columns for the unnamed cells.
   */
  private int firstPaddingCell;

  /**
   * Whether the last column has values of only white space. If so, an extra cell of white space may
   * be a shifted value rather than padding.
   */
  private boolean endsInBlankValues;

  /**
   * The number of cells that every row must have, or -1 before the first row. The first data row
   * decides the number, because rows may end in a delimiter that the header lacks.
   */
  private int width = -1;

  /**
   * Reads the titles and the header.
   *
   * @param skipped the lines that were skipped above the titles, and that must be skipped again if
   *     they are repeated
   * @param footer supplies the lines that {@code csv.skip_footer} leaves out, which are known only
   *     at the end of the file
   */
  CsvRecords(
      CsvTokenizer lines,
      CsvLayout layout,
      List<TextRow> skipped,
      Supplier<List<TextRow>> footer,
      OpenFile file,
      RecordBuilder builder) {
    this.lines = lines;
    this.layout = layout;
    this.footer = footer;
    this.settings = file.settings().csv();
    this.builder = builder;
    for (int i = 0; i < layout.titles(); i++) {
      nextLine();
      file.note(HeaderDetector.SKIPPED_TITLE);
    }
    TextRow first = nextLine();
    if (first != null) {
      declare(
          first,
          builder.decide(
              target -> new HeaderDetector(file, target).nameColumns(first, layout.data())));
    }
    this.nonDataRows =
        new NonDataRowDetector(
            file,
            Stream.concat(skipped.stream(), layout.rows().stream().limit(layout.titles())).toList(),
            firstDataRow == null ? first : givenNames(),
            layout.data());
  }

  /**
   * Returns {@code csv.column_names} as a header row, or null if the setting has fewer than two
   * names. Lines that equal this row are skipped, because a file without a header may have been
   * concatenated with a file that has a header.
   */
  private @Nullable TextRow givenNames() {
    return settings.columnNames().size() > 1
        ? new TextRow(0, new ArrayList<>(settings.columnNames()))
        : null;
  }

  private @Nullable TextRow nextLine() {
    TextRow line = lines.next();
    // A line of spaces is a value only in a file of one column.
    while (line != null && line.width() == 1 && columns.length != 1 && line.isBlank(0)) {
      line = lines.next();
    }
    return line;
  }

  private void declare(TextRow first, HeaderDetector.Naming naming) {
    List<String> names = naming.names();
    if (!naming.firstRowIsData()
        && (first.width() < names.size() || !first.isBlankFrom(names.size()))) {
      throw BadFileException.at(
          first.number(),
          "The header has %s and csv.column_names has %d. Name every column."
              .formatted(Words.count(first.width(), "cell"), names.size()));
    }
    columns = builder.declare(names).toArray(RecordColumn[]::new);
    firstDataRow = naming.firstRowIsData() ? first : null;
    skippedHeader = !naming.firstRowIsData();
    namedCells = names.size();
    while (!naming.firstRowIsData() && namedCells > 1 && names.get(namedCells - 1).isBlank()) {
      namedCells--;
    }
    boolean endsInSpace =
        settings.columnNames().isEmpty()
            && first.endsInWhiteSpace()
            && layout.data().stream().allMatch(row -> row.isBlankFrom(first.width() - 1));
    firstPaddingCell =
        endsInSpace ? Math.min(namedCells, Math.max(1, first.width() - 1)) : namedCells;
    while (firstPaddingCell < columns.length
        && builder.decide(target -> target.position(Header.defaultName(firstPaddingCell)) >= 0)) {
      firstPaddingCell++;
    }
    endsInBlankValues =
        layout.data().stream().anyMatch(row -> row.width() == namedCells && row.endsInWhiteSpace());
  }

  @Override
  public boolean next() {
    TextRow line = firstDataRow != null ? firstDataRow : nextLine();
    firstDataRow = null;
    while (line != null && !isDataRow(line)) {
      line = nextLine();
    }
    if (line == null) {
      lines.requireNoStrayQuotes();
      nonDataRows.finish(footer.get().stream().filter(this::hasTableWidth).toList());
      return false;
    }
    TextRow row = line;
    String mismatch = widthMismatch(row);
    if (mismatch != null) {
      BadFileException problem =
          builder.rescuesRecords()
              ? BadFileException.at(row.number(), mismatch)
              : BadFileException.withSuggestions(row.number(), mismatch, suggestionsFor(row));
      builder.rescueRecord(problem, row.number(), () -> lines.join(row, layout.delimiter()));
      return true;
    }
    TextRow before = nonDataRows.recordLoaded(row);
    if (before != null) {
      lines.recycle(before);
    }
    builder.startRecord(row.number());
    Cells cells = (Cells) row.cells();
    for (int i = 0, count = Math.min(cells.size(), columns.length); i < count; i++) {
      if (i < firstPaddingCell || !row.isBlank(i)) {
        cells.putInto(columns[i], i);
      }
    }
    return true;
  }

  private boolean isDataRow(TextRow line) {
    return nonDataRows.isDataByInitial(((Cells) line.cells()).initial(0))
        || nonDataRows.isDataRow(line);
  }

  @Override
  public boolean skippedHeader() {
    return skippedHeader;
  }

  private boolean hasTableWidth(TextRow line) {
    return isWideEnough(line) && line.isBlankFrom(columns.length);
  }

  private boolean isWideEnough(TextRow line) {
    return line.width() >= namedCells || settings.padShortRows();
  }

  /**
   * Returns a message if the row has the wrong number of cells, and null otherwise. Rows may end in
   * a delimiter that the header lacks, but then all rows must do so: an extra empty cell in a
   * single row more likely comes from an unquoted delimiter inside a value, which has shifted the
   * other values.
   */
  private @Nullable String widthMismatch(TextRow line) {
    if (line.width() == width && width == columns.length) {
      return null;
    }
    boolean trailing = line.width() == columns.length + 1 && line.isBlank(columns.length);
    if (trailing && line.endsInWhiteSpace() && !endsInBlankValues) {
      return null;
    }
    if (width < 0) {
      width = trailing ? line.width() : columns.length;
    }
    if (line.width() > width || !line.isBlankFrom(columns.length)) {
      return wrongWidth(line) + " A value that holds a delimiter must be in quotes.";
    }
    if (!isWideEnough(line)) {
      return wrongWidth(line)
          + (isWhollyQuoted(line) ? " The whole line is in quotes." : " The file may be cut off.");
    }
    if (width > columns.length && line.width() < width && !settings.padShortRows()) {
      return "Earlier rows have one cell more than the header, but this row does not. A value that holds a delimiter must be in quotes.";
    }
    return null;
  }

  private boolean isWhollyQuoted(TextRow line) {
    return line.width() == 1
        && namedCells > 1
        && StringUtils.countMatches(line.text(0), layout.delimiter()) >= namedCells - 1;
  }

  private String wrongWidth(TextRow line) {
    return "The row has %s where %s has %d (delimiter %s)."
        .formatted(
            Words.count(line.width(), "cell"),
            settings.columnNames().isEmpty() ? "the first row" : "csv.column_names",
            columns.length,
            Delimiters.show(layout.delimiter()));
  }

  /**
   * Returns the settings that could explain a row of the wrong width. This method may consume the
   * lines that follow the row.
   */
  private List<LayoutSuggestion> suggestionsFor(TextRow line) {
    List<LayoutSuggestion> suggestions = new ArrayList<>();
    List<String> texts = line.texts();
    boolean isShort = line.width() < width;
    boolean spansLines =
        lines.mayHavePlainQuotes() && texts.stream().anyMatch(text -> text.lines().count() > 1);
    if (spansLines) {
      suggestions.add(LayoutSuggestion.NO_QUOTES);
    } else if (isShort && nonDataRows.resemblesRow(line) && !isWhollyQuoted(line)) {
      suggestions.add(LayoutSuggestion.PAD_SHORT_ROWS);
    }
    if (builder.records() == 0
        && HeaderDetector.isAllText(line)
        && !isWhollyQuoted(line)
        && layout.data().size() > 1
        && layout.data().stream().allMatch(row -> row.width() == line.width())) {
      suggestions.add(LayoutSuggestion.startingAt(line.number()));
    }
    if (!isShort && settings.escape() == null && texts.stream().anyMatch(t -> t.endsWith("\\"))) {
      suggestions.add(LayoutSuggestion.ESCAPE);
    }
    if (!isShort && texts.stream().anyMatch(text -> text.startsWith("'"))) {
      suggestions.add(LayoutSuggestion.csv("values are in single quotes", "quote", "'"));
    }
    if (columns.length == 1) {
      SingleColumnCheck.suggestSingleColumn(layout.rows(), layout.delimiter())
          .ifPresent(suggestions::add);
    }
    int footerLines = spansLines || !isFooter(line) ? 0 : footerLines();
    if (footerLines > 0) {
      suggestions.add(
          LayoutSuggestion.csv(
              "a footer starts at line " + line.number(),
              "skip_footer",
              settings.skipFooter() + footerLines));
    }
    return suggestions;
  }

  /**
   * Returns whether a line could be part of a footer. A line with a single cell of words always
   * qualifies, although it could also be a truncated row. Any other line must look different from
   * the data rows.
   */
  private boolean isFooter(TextRow line) {
    return !nonDataRows.resemblesRow(line)
        || (line.filled() == 1 && HeaderDetector.isAllText(line));
  }

  /**
   * Returns the number of lines from the current line to the end of the file, or 0 if there are too
   * many for a footer or one of them looks like a data row.
   */
  private int footerLines() {
    try {
      int count = 1;
      for (TextRow line = nextLine(); line != null; line = nextLine()) {
        if (++count > LONGEST_FOOTER || (isWideEnough(line) && !isFooter(line))) {
          return 0;
        }
      }
      // If no data row precedes these lines, they are more likely to be the data than a footer.
      return builder.records() == 0 && count > 1 ? 0 : count;
    } catch (BadFileException unreadable) {
      return 0;
    }
  }
}
