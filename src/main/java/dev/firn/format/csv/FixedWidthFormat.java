package dev.firn.format.csv;

import dev.firn.format.io.BadFileException;
import dev.firn.format.io.LayoutSuggestion;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.format.spi.TextRow;
import dev.firn.format.tabular.HeaderDetector;
import dev.firn.format.tabular.NonDataRowDetector;
import dev.firn.format.text.PeekableReader;
import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads text in which each column takes a fixed number of characters. The file has no header; the
 * {@code fixed_width.widths} setting supplies the names and widths of the columns.
 */
public final class FixedWidthFormat implements Format {
  @Override
  public String name() {
    return "fixed_width";
  }

  @Override
  public Set<String> extensions() {
    return Set.of();
  }

  @Override
  public boolean recognises(OpenFile file) {
    return !file.settings().widths().isEmpty();
  }

  @Override
  public Records open(OpenFile file, RecordBuilder builder) throws IOException {
    TextBody body = new TextBody(file);
    return body.checkingCount(new Lines(file, body, builder), builder);
  }

  @Override
  public void checkEmpty(ReadSettings settings) {
    if (settings.csv().trailer() != null) {
      throw TextBody.emptyFile();
    }
  }

  private static final class Lines implements Records {
    private final ReadSettings settings;
    private final TextBody body;
    private final PeekableReader text;
    private final NonDataRowDetector nonDataRows;
    private final RecordBuilder builder;
    private final List<RecordColumn> columns;
    private final int[] widths;
    private final long fullWidth;
    private long number;

    Lines(OpenFile file, TextBody body, RecordBuilder builder) throws IOException {
      this.settings = file.settings();
      this.body = body;
      this.text = body.text();
      this.builder = builder;
      this.columns = builder.declare(List.copyOf(settings.widths().keySet()));
      this.widths = settings.widths().values().stream().mapToInt(Integer::intValue).toArray();
      this.fullWidth = IntStream.of(widths).asLongStream().sum();
      TextRow names = new TextRow(0, new ArrayList<>(settings.widths().keySet()));
      this.nonDataRows = new NonDataRowDetector(file, skipRows(), names, List.of());
    }

    /**
     * Skips the lines that {@code csv.skip_rows} asks for, and returns those that look like
     * headings, having several cells and no digits. A printed report repeats its headings on every
     * page.
     */
    private List<TextRow> skipRows() throws IOException {
      List<TextRow> headings = new ArrayList<>();
      while (number < settings.csv().skipRows()) {
        String line = readLine();
        if (line == null) {
          break;
        }
        if (headings.size() < HeaderDetector.MAX_TITLES
            && line.chars().noneMatch(Character::isDigit)
            && split(line).filled() > 1) {
          headings.add(split(line));
        }
      }
      return headings;
    }

    @Override
    public boolean next() throws IOException {
      for (String line = nextLine(); line != null; line = nextLine()) {
        TextRow row = split(line);
        if (nonDataRows.isDataRow(row)) {
          put(row, line);
          return true;
        }
      }
      nonDataRows.finish(
          body.footer().stream()
              .filter(line -> length(line) <= fullWidth)
              .map(this::split)
              .toList());
      return false;
    }

    private void put(TextRow row, String line) {
      try {
        requireWidth(line);
      } catch (BadFileException problem) {
        builder.rescueRecord(problem, number, () -> line);
        return;
      }
      nonDataRows.recordLoaded(row);
      builder.startRecord(number);
      for (int i = 0; i < widths.length; i++) {
        String value = row.cells().get(i);
        if (value != null) {
          columns.get(i).text(value);
        }
      }
    }

    private TextRow split(String line) {
      List<@Nullable String> values = new ArrayList<>(widths.length);
      for (int i = 0, start = 0; i < widths.length; i++) {
        int end = start;
        for (int left = widths[i]; left > 0 && end < line.length(); left--) {
          end += Character.charCount(line.codePointAt(end));
        }
        String value = line.substring(start, end).strip();
        values.add(value.isEmpty() ? null : value);
        start = end;
      }
      return new TextRow(number, values);
    }

    private @Nullable String nextLine() throws IOException {
      String line = readLine();
      while (line != null
          && (line.isBlank() || Objects.equals(settings.csv().comment(), line.charAt(0)))) {
        line = readLine();
      }
      return line;
    }

    private @Nullable String readLine() throws IOException {
      number++;
      return text.line(
          settings.limits().recordSize(),
          () -> BadFileException.recordTooLarge(number, settings.limits()));
    }

    private static int length(String line) {
      return line.codePointCount(0, line.stripTrailing().length());
    }

    /**
     * Throws if the line is too long, or seems to be truncated. Editors strip trailing spaces, so a
     * short line counts as truncated only if the file ends in it without a line ending.
     */
    private void requireWidth(String line) {
      int length = length(line);
      if (length > fullWidth) {
        throw BadFileException.at(
            number,
            "The line has %d characters where the widths add up to %d. Fix fixed_width.widths or the file."
                .formatted(length, fullWidth));
      }
      if (line.codePointCount(0, line.length()) <= fullWidth - widths[widths.length - 1]
          && !text.endedLine()
          && !settings.csv().padShortRows()) {
        throw BadFileException.withSuggestions(
            number,
            "The last line stops before its last column, so the file may be cut off.",
            List.of(LayoutSuggestion.PAD_SHORT_ROWS));
      }
    }
  }
}
