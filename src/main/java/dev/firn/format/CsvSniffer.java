package dev.firn.format;

import dev.firn.format.CsvLines.Line;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/** Finds a CSV file's delimiter, and the titles above its header, from its first rows. */
final class CsvSniffer {
  static final List<String> DELIMITERS = List.of(",", ";", "\t", "|", "\u0001");
  private static final int SAMPLE_ROWS = 100;
  private static final int ENOUGH_ROWS = CsvLayout.MAX_TITLES + 3;
  private static final int FIRST_SAMPLE_SIZE = 16 * 1024;
  private static final int LARGEST_SAMPLE_SIZE = 8 * 1024 * 1024;

  /** The most rows that fit, then the fewest that do not, then the fewest titles. */
  private static final Comparator<CsvLayout> BEST_FIRST =
      Comparator.comparingLong(CsvLayout::fittingRows)
          .reversed()
          .thenComparingInt(layout -> layout.data().size())
          .thenComparingInt(CsvLayout::titles);

  private final Content content;
  private final Text text;
  private final ReadSettings settings;
  private final int linesBefore;

  CsvSniffer(Content content, Text text, int linesBefore) {
    this.text = text;
    this.content = content;
    this.settings = content.settings();
    this.linesBefore = linesBefore;
  }

  CsvLayout sniff(@Nullable String given) throws IOException {
    String usual = given != null ? given : usualDelimiter();
    for (int size = FIRST_SAMPLE_SIZE; ; size *= 8) {
      Text.Sample sample = text.peek(size);
      List<CsvLayout> layouts =
          (given != null ? List.of(given) : DELIMITERS)
              .stream()
                  .filter(delimiter -> delimiter.equals(usual) || sample.text().contains(delimiter))
                  .filter(this::isFree)
                  .map(delimiter -> read(sample, delimiter))
                  .toList();
      boolean enough =
          layouts.stream()
              .anyMatch(layout -> layout.rows().size() >= ENOUGH_ROWS && layout.isSplit());
      if (enough
          || sample.whole()
          || size >= Math.min(LARGEST_SAMPLE_SIZE, settings.limits().recordSize())
          || layouts.stream().allMatch(layout -> layout.rows().size() >= ENOUGH_ROWS)) {
        return choose(layouts, usual);
      }
    }
  }

  private String usualDelimiter() {
    return switch (content.extension()) {
      case "tsv", "tab" -> "\t";
      case "psv" -> "|";
      default -> ",";
    };
  }

  private boolean isFree(String delimiter) {
    ReadSettings.Csv csv = settings.csv();
    return Stream.of(csv.quote(), csv.escape(), csv.comment())
        .noneMatch(taken -> taken != null && delimiter.indexOf(taken) >= 0);
  }

  private CsvLayout read(Text.Sample sample, String delimiter) {
    CsvLayout layout = read(sample, delimiter, false);
    // Its header has no quotes, and so is the same either way.
    return layout.isSpaced() ? read(sample, delimiter, true) : layout;
  }

  private CsvLayout read(Text.Sample sample, String delimiter, boolean spaced) {
    CsvLines lines =
        new CsvLines(new StringReader(sample.text()), delimiter, spaced, settings, linesBefore);
    List<Line> rows = new ArrayList<>();
    boolean brokeOff = false;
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
      brokeOff = true;
    }
    CsvLayout layout = new CsvLayout(delimiter, 0, rows, brokeOff);
    CsvLayout titled = Headings.mayHaveTitles(settings.csv()) ? layout.withTitles() : layout;
    return layout.isSplit() && Headings.isToldHeader(titled.titles(), rows, settings.csv())
        ? layout
        : titled;
  }

  private CsvLayout choose(List<CsvLayout> layouts, String usual) {
    List<CsvLayout> plausible =
        layouts.stream()
            .filter(layout -> layouts.stream().noneMatch(layout::isExplainedBy))
            .toList();
    List<CsvLayout> split =
        plausible.stream().filter(CsvLayout::isSplit).sorted(BEST_FIRST).toList();
    if (split.size() > 1 && BEST_FIRST.compare(split.get(0), split.get(1)) == 0) {
      throw BadFile.needing(
          split.get(0).header().number(),
          "The delimiter could be %s or %s. Set csv.delimiter."
              .formatted(show(split.get(0).delimiter()), show(split.get(1).delimiter())),
          split.stream()
              .limit(2)
              .map(layout -> Setting.quoting(List.of("csv", "delimiter"), layout.delimiter()))
              .toArray(Setting[]::new));
    }
    if (!split.isEmpty()) {
      return split.get(0);
    }
    // No table may load as one column of whole lines: not under a preamble, nor with a bad header.
    plausible.forEach(CsvSniffer::refusePreamble);
    return Stream.concat(
            plausible.stream()
                .filter(
                    layout -> layout.brokeOff() && layout.rows().size() <= CsvLayout.MAX_TITLES),
            plausible.stream().filter(layout -> layout.delimiter().equals(usual)))
        .findFirst()
        .orElseThrow(() -> BadFile.at(1, "The delimiter is unclear. Set csv.delimiter."));
  }

  private static void refusePreamble(CsvLayout layout) {
    layout
        .buriedHeader()
        .ifPresent(
            header -> {
              throw BadFile.needing(
                  header.number(),
                  "A table with the delimiter %s seems to start here, under a preamble. If so, set csv: {skip_rows: %d}; if the file has one column, set csv.delimiter to another character."
                      .formatted(show(layout.delimiter()), header.number() - 1),
                  Setting.of("csv.skip_rows", header.number() - 1));
            });
  }

  static String show(String delimiter) {
    return JSON.std.asString(delimiter);
  }
}
