package dev.firn.format;

import dev.firn.format.CsvLines.Line;
import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/** Finds a CSV file's delimiter, and the titles above its header, from its first rows. */
final class CsvSniffer {
  private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|", "\u0001");
  private static final int MAX_TITLES = 5;
  private static final int SAMPLE_ROWS = 100;
  private static final int ENOUGH_ROWS = MAX_TITLES + 3;
  private static final int FIRST_SAMPLE_SIZE = 16 * 1024;

  /**
   * One way to read the sample.
   *
   * @param rows the titles, then the header, then data
   */
  record Layout(String delimiter, int titles, List<Line> rows) {
    int width() {
      return rows.isEmpty() ? 0 : rows.get(titles).width();
    }

    List<Line> data() {
      return rows.subList(Math.min(titles + 1, rows.size()), rows.size());
    }

    long rowsOfThatWidth() {
      return data().stream().filter(row -> row.width() == width()).count();
    }
  }

  private static final Comparator<Layout> BEST_FIRST =
      Comparator.comparingLong(Layout::rowsOfThatWidth).reversed().thenComparingInt(Layout::titles);

  private final Content content;
  private final ReadSettings settings;
  private final int linesBefore;

  CsvSniffer(Content content, int linesBefore) {
    this.content = content;
    this.settings = content.settings();
    this.linesBefore = linesBefore;
  }

  Layout sniff(@Nullable String given) throws IOException {
    String usual = given != null ? given : usualDelimiter();
    for (long size = FIRST_SAMPLE_SIZE; ; size *= 8) {
      Text.Sample sample =
          content.text().peek((int) Math.min(size, settings.limits().recordSize()));
      List<Layout> layouts =
          (given != null ? List.of(given) : DELIMITERS)
              .stream()
                  .filter(delimiter -> delimiter.equals(usual) || sample.text().contains(delimiter))
                  .filter(delimiter -> delimiter.indexOf(settings.csv().quote()) < 0)
                  .map(delimiter -> read(sample, delimiter))
                  .toList();
      boolean enough =
          layouts.stream()
              .anyMatch(layout -> layout.rows().size() >= ENOUGH_ROWS && isSplit(layout));
      if (enough
          || sample.whole()
          || size >= settings.limits().recordSize()
          || layouts.stream().allMatch(layout -> layout.rows().size() >= ENOUGH_ROWS)) {
        return choose(layouts, usual);
      }
    }
  }

  private String usualDelimiter() {
    return switch (Formats.extension(content.name())) {
      case "tsv", "tab" -> "\t";
      case "psv" -> "|";
      default -> ",";
    };
  }

  private Layout read(Text.Sample sample, String delimiter) {
    CsvLines lines =
        new CsvLines(new StringReader(sample.text()), delimiter, settings, linesBefore);
    List<Line> rows = new ArrayList<>();
    try {
      for (Line line = lines.next();
          line != null && rows.size() <= SAMPLE_ROWS;
          line = lines.next()) {
        if (line.width() > 1 || !line.isBlank(0)) {
          rows.add(line);
        }
      }
      if (!sample.whole() && !rows.isEmpty()) {
        rows.remove(rows.size() - 1);
      }
    } catch (BadFile fault) {
      // The wrong delimiter, the end of the sample, or a fault that the real read will report.
    }
    return new Layout(delimiter, countTitles(rows), rows);
  }

  /** A title has text in its first cell only, above a wider header that has a row beneath it. */
  private int countTitles(List<Line> rows) {
    int titles = leadingSingles(rows);
    boolean headed =
        titles <= MAX_TITLES
            && titles + 1 < rows.size()
            && rows.subList(titles + 1, rows.size()).stream()
                .anyMatch(row -> row.width() == rows.get(titles).width());
    return headed && !Boolean.FALSE.equals(settings.csv().header()) ? titles : 0;
  }

  private static int leadingSingles(List<Line> rows) {
    return (int) rows.stream().takeWhile(row -> row.isEmptyFrom(1)).count();
  }

  private static boolean isSplit(Layout layout) {
    return layout.width() > 1;
  }

  private Layout choose(List<Layout> layouts, String usual) {
    List<Layout> split = layouts.stream().filter(CsvSniffer::isSplit).sorted(BEST_FIRST).toList();
    if (split.size() > 1 && BEST_FIRST.compare(split.get(0), split.get(1)) == 0) {
      throw BadFile.at(
          split.get(0).rows().get(split.get(0).titles()).number(),
          "The delimiter could be %s or %s. Set csv.delimiter."
              .formatted(show(split.get(0).delimiter()), show(split.get(1).delimiter())));
    }
    if (!split.isEmpty()) {
      return split.get(0);
    }
    layouts.forEach(CsvSniffer::refuseLongPreamble);
    return layouts.stream()
        .filter(layout -> layout.delimiter().equals(usual))
        .findFirst()
        .orElseThrow(
            () -> BadFile.at(1, "csv.quote is this file's usual delimiter. Set csv.delimiter."));
  }

  /** Without this, a table under a long preamble would load as one column of whole lines. */
  private static void refuseLongPreamble(Layout layout) {
    int preamble = leadingSingles(layout.rows());
    List<Line> rest = layout.rows().subList(preamble, layout.rows().size());
    if (rest.size() > 1 && rest.stream().allMatch(row -> row.width() == rest.get(0).width())) {
      long header = rest.get(0).number();
      throw BadFile.at(
          header,
          "A table with the delimiter %s seems to start here, under a preamble. If so, set csv: {skip_rows: %d}; if the file has one column, set csv.delimiter to another character."
              .formatted(show(layout.delimiter()), header - 1));
    }
  }

  static String show(String delimiter) {
    return JSON.std.asString(delimiter);
  }
}
