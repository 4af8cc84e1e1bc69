package dev.firn.format;

import static java.util.Objects.requireNonNull;

import dev.firn.format.CsvLines.Line;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Fault;
import dev.firn.schema.Kind;
import dev.firn.schema.Literal;
import dev.firn.schema.Names;
import dev.firn.schema.Setting;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Settles whether the first row of a table is its header, and what its columns are called. */
record Headings(List<String> names, boolean firstRowIsData) {
  static final String ENDS_IN_TOTALS =
      "the last row looks like a row of totals, and was loaded; csv: {skip_footer: 1} leaves it out";

  private static final int LONGEST_PREAMBLE = 30;
  private static final Pattern TOTAL = Pattern.compile("(?i)\\s*(grand )?totals?:?\\s*");

  static boolean mayHaveTitles(ReadSettings.Csv settings) {
    return settings.header() != null ? settings.header() : settings.columnNames().isEmpty();
  }

  /** Above two columns, what could be a title could as well be a header with one name missing. */
  static boolean isToldHeader(int titles, List<Line> rows, ReadSettings.Csv settings) {
    return Boolean.TRUE.equals(settings.header())
        && titles == 1
        && filled(rows.get(1)) == 2
        && !looksLikeHeader(rows.get(1), rows.subList(2, rows.size()));
  }

  /** Throws if only a setting can tell. */
  static Headings of(Line first, List<Line> beneath, ReadSettings.Csv settings) {
    List<String> own = first.cells().stream().map(cell -> Objects.toString(cell, "")).toList();
    List<String> given = settings.columnNames();
    if (settings.header() != null) {
      List<String> unnamed = settings.header() ? own : Collections.nCopies(own.size(), "");
      return new Headings(given.isEmpty() ? unnamed : given, !settings.header());
    }
    if (given.isEmpty()) {
      refusePreamble(first, beneath);
      refuseIfData(first, beneath);
      return new Headings(own, false);
    }
    boolean repeatsNames =
        own.stream().map(Names::clean).toList().equals(given.stream().map(Names::clean).toList());
    if (!repeatsNames && looksLikeHeader(first, beneath)) {
      throw unsure(
          first, "The first row looks like a header, and csv.column_names gives other names.");
    }
    return new Headings(given, !repeatsNames);
  }

  /** A sum of the rows above would be loaded as one more. */
  static void noteIfTotal(@Nullable String firstCellOfLastRow, Content content) {
    if (firstCellOfLastRow != null && TOTAL.matcher(firstCellOfLastRow).matches()) {
      content.note(ENDS_IN_TOTALS);
    }
  }

  /** Taking a row of data for the header would lose it, and make columns of its values. */
  private static void refuseIfData(Line first, List<Line> beneath) {
    for (int cell = 0; cell < first.width(); cell++) {
      Kind kind = family(first, cell);
      if (kind != Kind.TEXT
          && kind != Kind.BLANK
          && (beneath.isEmpty() || isMostly(kind, beneath, cell))) {
        throw unsure(
            first,
            "The first row has %s, which looks like data rather than a header."
                .formatted(Fault.quote(requireNonNull(first.cells().get(cell)))));
      }
    }
  }

  /** A spreadsheet pads the rows above its table with delimiters, so only their gaps tell. */
  private static void refusePreamble(Line first, List<Line> beneath) {
    long widest = filled(first);
    for (int i = 0; i < Math.min(LONGEST_PREAMBLE, beneath.size() - 1); i++) {
      Line row = beneath.get(i);
      List<Line> data = beneath.subList(i + 1, beneath.size());
      if (filled(row) > widest
          && isAllText(row)
          && (looksLikeHeader(row, data) || filled(row) > 2 * widest)) {
        Setting skip = Setting.of("csv.skip_rows", row.number() - 1);
        Setting keep = Setting.of("csv.header", true);
        throw BadFile.needing(
            row.number(),
            "This row looks like the header, under a preamble or a row of group names. If so, set %s; if line %d is the header, set %s."
                .formatted(skip.yaml(), first.number(), keep.yaml()),
            skip,
            keep);
      }
      widest = Math.max(widest, filled(row));
    }
  }

  private static boolean looksLikeHeader(Line row, List<Line> beneath) {
    return isAllText(row)
        && IntStream.range(0, row.width())
            .anyMatch(
                cell ->
                    !row.isBlank(cell)
                        && (isMostly(Kind.WHOLE, beneath, cell)
                            || isMostly(Kind.DATE, beneath, cell)));
  }

  static boolean isAllText(Line row) {
    return IntStream.range(0, row.width())
        .allMatch(cell -> row.isBlank(cell) || family(row, cell) == Kind.TEXT);
  }

  static long filled(Line row) {
    return IntStream.range(0, row.width()).filter(cell -> !row.isBlank(cell)).count();
  }

  private static boolean isMostly(Kind kind, List<Line> rows, int cell) {
    List<Kind> kinds =
        rows.stream().map(row -> family(row, cell)).filter(found -> found != Kind.BLANK).toList();
    return 2 * Collections.frequency(kinds, kind) > kinds.size();
  }

  private static Kind family(Line row, int cell) {
    return cell >= row.width() || row.isBlank(cell)
        ? Kind.BLANK
        : Literal.familyOf(requireNonNull(row.cells().get(cell)));
  }

  private static BadFile unsure(Line first, String why) {
    Setting yes = Setting.of("csv.header", true);
    Setting no = Setting.of("csv.header", false);
    return BadFile.needing(
        first.number(),
        "%s Set %s if it is the header, or %s if the file has none."
            .formatted(why, yes.yaml(), no.yaml()),
        yes,
        no);
  }
}
