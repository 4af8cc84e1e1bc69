package dev.firn.format;

import dev.firn.format.CsvLines.Line;
import dev.firn.job.ReadSettings;
import dev.firn.job.Words;
import dev.firn.schema.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the header of a CSV file, then its rows, each of which must match it. */
final class CsvRecords implements Format.Records {
  static final Setting PAD = Setting.of("csv.pad_short_rows", true);

  private final CsvLines lines;
  private final CsvLayout layout;
  private final ReadSettings.Csv settings;
  private final Columns columns;
  private final Content content;
  private @Nullable Line last;
  private Columns.Column[] cells = {};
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
    this.content = content;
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
    while (line != null && line.width() == 1 && cells.length != 1 && line.isBlank(0)) {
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
    Headings headings = Headings.of(first, layout.data(), settings);
    List<String> names = headings.names();
    if (!headings.firstRowIsData()
        && (first.width() < names.size() || !first.isEmptyFrom(names.size()))) {
      throw BadFile.at(
          first.number(),
          "The header has %s and csv.column_names has %d. Name every column."
              .formatted(Words.count(first.width(), "cell"), names.size()));
    }
    cells = columns.declare(names).toArray(Columns.Column[]::new);
    waiting = headings.firstRowIsData() ? first : null;
    named = names.size();
    while (!headings.firstRowIsData() && named > 1 && names.get(named - 1).isBlank()) {
      named--;
    }
  }

  @Override
  public boolean next() {
    Line line = waiting != null ? waiting : nextLine();
    waiting = null;
    if (line == null) {
      Headings.noteIfTotal(last == null ? null : last.cells().get(0), content);
      return false;
    }
    last = line;
    try {
      requireWidth(line);
    } catch (BadFile fault) {
      columns.rescueRecord(fault, line.number(), () -> lines.join(line, layout.delimiter()));
      return true;
    }
    columns.startRecord(line.number());
    for (int i = 0, count = Math.min(line.width(), cells.length); i < count; i++) {
      String cell = line.cells().get(i);
      if (cell != null) {
        cells[i].text(cell);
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
      boolean trailing = line.width() == cells.length + 1 && line.isEmptyFrom(cells.length);
      width = trailing ? line.width() : cells.length;
    }
    if (line.width() > width || !line.isEmptyFrom(cells.length)) {
      throw wrongWidth(
          line,
          "Quote the value that holds a delimiter, or, if the header is not the first line, set csv.skip_rows.");
    }
    if (line.width() < named && !settings.padShortRows()) {
      throw wrongWidth(
          line,
          "The file may be cut off. If short rows are meant, set %s.".formatted(PAD.yaml()),
          PAD);
    }
    if (width > cells.length && line.width() < width && !settings.padShortRows()) {
      throw BadFile.needing(
          line.number(),
          "Earlier rows have one cell more than the header and this one does not. Quote the values that hold a delimiter or, if those rows only end in one, set %s."
              .formatted(PAD.yaml()),
          PAD);
    }
  }

  private BadFile wrongWidth(Line line, String fix, Setting... choices) {
    return BadFile.needing(
        line.number(),
        "The row has %s where %s has %d (delimiter %s). %s"
            .formatted(
                Words.count(line.width(), "cell"),
                settings.columnNames().isEmpty() ? "the first row" : "csv.column_names",
                cells.length,
                CsvSniffer.show(layout.delimiter()),
                fix),
        choices);
  }
}
