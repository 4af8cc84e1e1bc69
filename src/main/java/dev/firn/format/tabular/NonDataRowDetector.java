package dev.firn.format.tabular;

import dev.firn.format.io.BadFileException;
import dev.firn.format.io.LayoutSuggestion;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.TextRow;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Detects lines beneath the header of a CSV file, a sheet or fixed-width text that may not be data:
 * a repeated header or title, a row of totals, and the footer. Repeated headers and titles are
 * skipped; a final row of totals is loaded with a note.
 */
public final class NonDataRowDetector {
  public static final String ENDS_IN_TOTALS =
      "the last row looks like a row of totals, and was loaded";
  public static final String SKIPPED_ROW =
      "csv.skip_footer left out a line that looks like a data row; if it is one, lower csv.skip_footer";

  private static final int LABEL_CELLS = 3;
  private static final Pattern TOTAL = Pattern.compile("(?i)\\b(sub)?totals?\\b");

  private final OpenFile file;
  private final List<TextRow> titles;
  private final @Nullable TextRow header;
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * The first letters of the header's names. Checking them rules out most cells faster than a
   * search of the names.
   */
  private final BitSet initials = new BitSet();

  /**
   * The position of the header's first non-blank cell. Every row is compared with the header, and
   * checking this one cell is enough to rule out nearly all rows.
   */
  private final int firstHeaderCell;

  /**
   * Whether the header stands above numbers or other values that cannot be mistaken for column
   * names.
   */
  private final boolean headerIsAboveValues;

  /**
   * Whether the file is a single column of words, in which a value may happen to equal the header.
   */
  private final boolean valueMayEqualHeader;

  private @Nullable TextRow last;

  /**
   * Creates a detector for one file or sheet.
   *
   * @param titles the lines above the header, whose repetitions are skipped
   * @param header the header, or null if the file has none
   * @param sample the first data rows
   */
  public NonDataRowDetector(
      OpenFile file, List<TextRow> titles, @Nullable TextRow header, List<TextRow> sample) {
    this.file = file;
    this.titles = titles;
    // If the header has only numbers or similar values, such as 0,1, its repetitions are not
    // skipped, because a data row can easily equal such a header.
    this.header =
        header != null
                && header.filledCells().anyMatch(cell -> !CellShape.of(header, cell).isValue())
            ? header
            : null;
    this.firstHeaderCell = header == null ? 0 : header.indent();
    if (this.header != null) {
      names.addAll(this.header.texts());
      names.forEach(name -> initials.set(initial(name)));
    }
    List<TextRow> rows =
        header == null ? sample : sample.stream().filter(row -> !row.repeats(header)).toList();
    this.headerIsAboveValues = header != null && HeaderDetector.looksLikeHeader(header, rows);
    this.valueMayEqualHeader =
        header != null && header.filled() == 1 && !HeaderDetector.differsInStyle(header, rows);
  }

  /**
   * Returns false if the line repeats the header or a title, as happens in concatenated files. A
   * repeat of the header that could also be data counts as a data row, with a note. Holds the file
   * if the line has the header's names in a different order.
   */
  public boolean isDataRow(TextRow line) {
    boolean again =
        header != null
            && (isName(line.text(firstHeaderCell)) || line.startsAnotherFile())
            && isRepeatedHeader(line, header);
    for (int i = 0; i < titles.size(); i++) {
      again |= line.repeats(titles.get(i));
    }
    if (again) {
      file.note(
          "skipped the header, or a title above it, where it is repeated further down the file");
    }
    return !again;
  }

  /**
   * Returns whether the first character of a line is enough to show that {@link #isDataRow} is
   * true, as it is for nearly every row.
   */
  public boolean isDataByInitial(char first) {
    return first > ' '
        && first <= '~'
        && firstHeaderCell == 0
        && titles.isEmpty()
        && !initials.get(Character.toLowerCase(first));
  }

  private boolean isName(String cell) {
    return !cell.isEmpty() && initials.get(initial(cell)) && names.contains(cell);
  }

  private static int initial(String text) {
    return Character.toLowerCase(Character.toUpperCase(text.codePointAt(0)));
  }

  private boolean isRepeatedHeader(TextRow line, TextRow first) {
    if (!line.repeats(first)) {
      Set<String> cells = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      cells.addAll(line.texts());
      if (cells.size() > 1 && cells.equals(names)) {
        throw BadFileException.at(
            line.number(),
            "This row has the header's names in another order, so the values beneath it would be loaded into the wrong columns. Split the file here.");
      }
      return false;
    }
    if (headerIsAboveValues || line.startsAnotherFile()) {
      return true;
    }
    if (valueMayEqualHeader || !line.texts().equals(first.texts())) {
      file.note("a row has the same words as the header, but was loaded because it could be data");
      return false;
    }
    return true;
  }

  /**
   * Records that a line was loaded as a row, so that later lines can be compared with it. Returns
   * the line that was recorded before, which this detector no longer needs.
   */
  public @Nullable TextRow recordLoaded(TextRow row) {
    TextRow before = last;
    last = row;
    return before;
  }

  /**
   * Returns whether a line has the same kinds of values (numbers, dates and so on) as the last
   * loaded row, and is not a row of totals.
   */
  public boolean resemblesRow(TextRow line) {
    return !isTotal(line) && (last == null || CellShape.resembles(line, last));
  }

  /**
   * Checks the end of the table, and adds a note if the last row looks like totals or if a skipped
   * footer line looks like data. If a footer line looks like data and the file's last line has only
   * a Ctrl-Z, the file is held instead, because the user probably counted that Ctrl-Z line in
   * {@code csv.skip_footer}.
   *
   * @param footer the lines that {@code csv.skip_footer} left out, except those whose width shows
   *     that they are not rows
   */
  public void finish(List<TextRow> footer) {
    if (last != null && isTotal(last)) {
      file.note(
          "%s; csv: {skip_footer: %d} leaves it out"
              .formatted(ENDS_IN_TOTALS, file.settings().csv().skipFooter() + 1));
    }
    long usual = last == null ? 0 : last.filled();
    if (footer.stream().anyMatch(line -> 2 * line.filled() >= usual && resemblesRow(line))) {
      if (file.endedInCtrlZLine()) {
        // firn 0.1.0 counted the Ctrl-Z line as part of the footer, so a job written for that
        // version would now lose a row.
        throw BadFileException.withSuggestions(
            last == null ? 1 : last.number() + 1,
            "csv.skip_footer would leave out a line that looks like a data row. The final Ctrl-Z is removed automatically, and does not count as a footer line.",
            List.of(
                LayoutSuggestion.csv(
                    "that line is a row", "skip_footer", file.settings().csv().skipFooter() - 1)));
      }
      file.note(SKIPPED_ROW);
    }
  }

  private static boolean isTotal(TextRow row) {
    return row.texts().stream().limit(LABEL_CELLS).anyMatch(TOTAL.asPredicate());
  }
}
