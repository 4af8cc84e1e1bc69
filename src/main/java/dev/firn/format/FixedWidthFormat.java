package dev.firn.format;

import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lines whose columns each take a given number of characters. There is no header. */
final class FixedWidthFormat implements Format {
  @Override
  public String name() {
    return "fixed_width";
  }

  @Override
  public Set<String> extensions() {
    return Set.of();
  }

  @Override
  public boolean recognises(Content content) {
    return !content.settings().widths().isEmpty();
  }

  @Override
  public Records open(Content content, Columns columns) {
    return new Lines(content, columns);
  }

  private static final class Lines implements Records {
    private final ReadSettings settings;
    private final Text text;
    private final Columns columns;
    private final List<Columns.Column> cells;
    private final int[] widths;
    private final long fullWidth;
    private long number;

    Lines(Content content, Columns columns) {
      this.settings = content.settings();
      this.text = Footless.of(content.text(), settings);
      this.columns = columns;
      this.cells = columns.declare(List.copyOf(settings.widths().keySet()));
      this.widths = settings.widths().values().stream().mapToInt(Integer::intValue).toArray();
      this.fullWidth = IntStream.of(widths).asLongStream().sum();
    }

    @Override
    public boolean next() throws IOException {
      String line = nextLine();
      if (line == null) {
        return false;
      }
      try {
        requireWidth(line);
      } catch (BadFile fault) {
        columns.rescueRecord(fault, number, () -> line);
        return true;
      }
      columns.startRecord(number);
      for (int i = 0, start = 0; i < widths.length; i++) {
        int end = start;
        for (int left = widths[i]; left > 0 && end < line.length(); left--) {
          end += Character.charCount(line.codePointAt(end));
        }
        String value = line.substring(start, end).strip();
        if (!value.isEmpty()) {
          cells.get(i).text(value);
        }
        start = end;
      }
      return true;
    }

    private @Nullable String nextLine() throws IOException {
      ReadSettings.Csv rows = settings.csv();
      while (true) {
        number++;
        String line =
            text.line(
                settings.limits().recordSize(),
                () -> BadFile.recordTooLarge(number, settings.limits()));
        if (line == null
            || (number > rows.skipRows()
                && !line.isBlank()
                && !Objects.equals(rows.comment(), line.charAt(0)))) {
          return line;
        }
      }
    }

    /**
     * Editors strip the spaces at a line's end, so a short one is suspect only if the file stops in
     * it.
     */
    private void requireWidth(String line) {
      int length = line.codePointCount(0, line.stripTrailing().length());
      if (length > fullWidth) {
        throw BadFile.at(
            number,
            "The line has %d characters where the widths add up to %d. Mend fixed_width.widths or the file."
                .formatted(length, fullWidth));
      }
      if (line.codePointCount(0, line.length()) <= fullWidth - widths[widths.length - 1]
          && !text.endedLine()
          && !settings.csv().padShortRows()) {
        throw BadFile.needing(
            number,
            "The last line stops before its last column, so the file may be cut off. If it is whole, set %s."
                .formatted(CsvRecords.PAD.yaml()),
            CsvRecords.PAD);
      }
    }
  }
}
