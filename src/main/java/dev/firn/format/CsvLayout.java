package dev.firn.format;

import dev.firn.format.CsvLines.Line;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One way to read the first rows of a CSV file.
 *
 * @param rows the titles, then the header, then data
 * @param brokeOff whether a row could not be parsed with this delimiter
 */
record CsvLayout(String delimiter, int titles, List<Line> rows, boolean brokeOff) {
  static final int MAX_TITLES = 5;

  /** A title has text in its first cell only, above a wider header that has data beneath it. */
  CsvLayout withTitles() {
    int singles = (int) rows.stream().takeWhile(row -> row.isEmptyFrom(1)).count();
    if (singles > MAX_TITLES || singles + 1 >= rows.size()) {
      return this;
    }
    CsvLayout titled = from(singles);
    boolean headed =
        titled.fits(titled.data().get(0)) || 2 * titled.fittingRows() > titled.data().size();
    return headed ? titled : this;
  }

  int width() {
    return rows.isEmpty() ? 0 : header().width();
  }

  /** Whether the header has a space after each delimiter, as people type it. */
  boolean isSpaced() {
    return isSplit()
        && !delimiter.isBlank()
        && delimiter.length() == 1
        && header().cells().stream()
            .skip(1)
            .allMatch(cell -> cell != null && cell.startsWith(" ") && cell.indexOf('"') < 0);
  }

  boolean isSplit() {
    return width() > 1;
  }

  Line header() {
    return rows.get(titles);
  }

  List<Line> data() {
    return rows.subList(Math.min(titles + 1, rows.size()), rows.size());
  }

  long fittingRows() {
    return data().stream().filter(this::fits).count();
  }

  /** Either the header or the row may end in a delimiter that the other lacks. */
  private boolean fits(Line row) {
    return row.width() > width()
        ? row.width() == width() + 1 && row.isEmptyFrom(width())
        : row.width() > 1 && header().isEmptyFrom(row.width());
  }

  /**
   * Whether the titles are really rows of the other's table, as when the comma in 1,5 is taken for
   * the delimiter: the other splits one of them, this header and most of what follows.
   */
  boolean isExplainedBy(CsvLayout other) {
    if (titles == 0) {
      return false;
    }
    long header = header().number();
    List<Long> split = other.splitRows().stream().map(Line::number).toList();
    return split.contains(header) && split.get(0) < header && 2 * split.size() > rows.size();
  }

  /** The likeliest header, if the rows end in a table that the first of them is not part of. */
  Optional<Line> buriedHeader() {
    List<Line> split = splitRows();
    if (split.size() < 2 || 2 * split.size() <= rows.size() - rows.indexOf(split.get(0))) {
      return Optional.empty();
    }
    return IntStream.range(0, rows.size())
        .mapToObj(this::from)
        .filter(CsvLayout::isSplit)
        .max(Comparator.comparingLong(CsvLayout::fittingRows))
        .map(CsvLayout::header);
  }

  private List<Line> splitRows() {
    return rows.stream().filter(row -> !row.isEmptyFrom(1)).toList();
  }

  private CsvLayout from(int header) {
    return new CsvLayout(delimiter, header, rows, brokeOff);
  }
}
