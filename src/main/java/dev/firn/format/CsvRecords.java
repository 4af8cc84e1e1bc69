package dev.firn.format;

import static java.util.Objects.requireNonNull;

import dev.firn.format.CsvLines.Line;
import dev.firn.job.ReadSettings;
import dev.firn.job.Words;
import dev.firn.schema.Fault;
import dev.firn.schema.Kind;
import dev.firn.schema.Literal;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the header of a CSV file, then its rows, each of which must match it. */
final class CsvRecords implements Format.Records {
  private final CsvLines lines;
  private final CsvLayout layout;
  private final ReadSettings.Csv settings;
  private final Columns columns;
  private List<Columns.Column> cells = List.of();
  private @Nullable Line waiting;

  /** How many cells the header has, not counting empty ones at its end. */
  private int named;

  /** How many cells every row has. The first row settles it, as it may end in a delimiter. */
  private int width = -1;

  CsvRecords(CsvLines lines, CsvLayout layout, Content content, Columns columns) {
    this.lines = lines;
    this.layout = layout;
    this.settings = content.settings().csv();
    this.columns = columns;
    for (int i = 0; i < layout.titles(); i++) {
      nextLine();
      content.note("skipped the title above the header");
    }
    Line first = nextLine();
    if (first != null) {
      declare(first);
    }
  }

  private @Nullable Line nextLine() {
    Line line = lines.next();
    // A line of spaces is a value only in a file of one column.
    while (line != null && line.width() == 1 && cells.size() != 1 && line.isBlank(0)) {
      line = lines.next();
    }
    return line;
  }

  private void declare(Line first) {
    if (first.cells().stream().anyMatch(cell -> cell != null && cell.indexOf('\0') >= 0)) {
      throw BadFile.at(
          first.number(),
          "The first row has NUL characters, so this is not text, or is UTF-16 without a byte-order mark. Set encoding to UTF-16LE or UTF-16BE, or exclude the file.");
    }
    boolean hasHeader = !Boolean.FALSE.equals(settings.header());
    if (settings.header() == null) {
      refuseIfData(first);
    }
    cells =
        columns.declare(
            first.cells().stream().map(cell -> hasHeader && cell != null ? cell : "").toList());
    waiting = hasHeader ? null : first;
    named = first.width();
    while (hasHeader && named > 1 && first.isBlank(named - 1)) {
      named--;
    }
  }

  /** Taking a row of data for the header would lose it, and make columns of its values. */
  private void refuseIfData(Line first) {
    Literal literal = new Literal();
    for (int i = 0; i < first.width(); i++) {
      int cell = i;
      Kind kind =
          first.isBlank(i)
              ? Kind.BLANK
              : family(literal.scan(requireNonNull(first.cells().get(i))).kind());
      List<Kind> beneath =
          layout.data().stream()
              .filter(row -> kind != Kind.TEXT && cell < row.width() && !row.isBlank(cell))
              .map(row -> family(literal.scan(requireNonNull(row.cells().get(cell))).kind()))
              .toList();
      boolean alike =
          layout.data().isEmpty() || 2 * Collections.frequency(beneath, kind) > beneath.size();
      if (kind != Kind.TEXT && kind != Kind.BLANK && alike) {
        throw BadFile.at(
            first.number(),
            "The first row has %s, which looks like data rather than a header. Set csv: {header: true} if it is the header, or csv: {header: false} if the file has none."
                .formatted(Fault.quote(requireNonNull(first.cells().get(i)))));
      }
    }
  }

  private static Kind family(Kind kind) {
    if (kind.isNumber() || kind == Kind.CODE) {
      return Kind.WHOLE;
    }
    return kind.isMoment() ? Kind.DATE : Kind.TEXT;
  }

  @Override
  public boolean next() {
    Line line = waiting != null ? waiting : nextLine();
    waiting = null;
    if (line == null) {
      return false;
    }
    requireWidth(line);
    columns.startRecord(line.number());
    for (int i = 0, count = Math.min(line.width(), cells.size()); i < count; i++) {
      String cell = line.cells().get(i);
      if (cell != null) {
        cells.get(i).text(cell);
      }
    }
    return true;
  }

  /**
   * Rows may end in a delimiter that the header lacks, but then all must: one extra empty cell in
   * one row is more likely a delimiter inside a value, which has shifted the rest.
   */
  private void requireWidth(Line line) {
    if (width < 0) {
      boolean trailing = line.width() == cells.size() + 1 && line.isEmptyFrom(cells.size());
      width = trailing ? line.width() : cells.size();
    }
    if (line.width() > width || !line.isEmptyFrom(cells.size())) {
      throw wrongWidth(
          line,
          "Quote the value that holds a delimiter, or, if the header is not the first line, set csv.skip_rows.");
    }
    if (line.width() < named && !settings.padShortRows()) {
      throw wrongWidth(
          line,
          "The file may be cut off. If short rows are meant, set csv: {pad_short_rows: true}.");
    }
    if (width > cells.size() && line.width() < width && !settings.padShortRows()) {
      throw BadFile.at(
          line.number(),
          "Earlier rows have one cell more than the header and this one does not. Quote the values that hold a delimiter or, if those rows only end in one, set csv: {pad_short_rows: true}.");
    }
  }

  private BadFile wrongWidth(Line line, String fix) {
    return BadFile.at(
        line.number(),
        "The row has %s where the first row has %d (delimiter %s). %s"
            .formatted(
                Words.count(line.width(), "cell"),
                cells.size(),
                CsvSniffer.show(layout.delimiter()),
                fix));
  }
}
