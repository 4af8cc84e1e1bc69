package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.schema.Origin;
import dev.firn.schema.Setting;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Delimited text, by RFC 4180, in the dialect that {@link CsvSniffer} finds for each file. */
final class CsvFormat implements Format {
  private static final int SAMPLE_SIZE = 4096;
  private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(.)\"?\\1*(?:[\r\n]|$)");
  private static final Pattern CONTROL = Pattern.compile("[\\x00\\x02-\\x08\\x0e-\\x19]");

  /** A first line that has a delimiter, or is one word and so could name the only column. */
  private static final Pattern TABLE_START =
      Pattern.compile(
          "\\s*+(?:\"?[\\p{L}_][\\p{L}\\d_]*+\"?(?:[\r\n]|$)|(?:[^\r\n]*+[\r\n]++){0,5}?[^\r\n,;\t|\\x01]*+[,;\t|\\x01])");

  @Override
  public String name() {
    return "csv";
  }

  @Override
  public Set<String> extensions() {
    return Set.of("csv", "tsv", "psv", "tab");
  }

  @Override
  public boolean recognises(Content content) throws IOException {
    String start = content.text().peek(SAMPLE_SIZE).text();
    return !CONTROL.matcher(start).find()
        && (start.isBlank()
            || content.settings().csv().delimiter() != null
            || TABLE_START.matcher(start).lookingAt());
  }

  @Override
  public Records open(Content content, Columns columns) throws IOException {
    ReadSettings.Csv settings = content.settings().csv();
    Text text = Footless.of(content.text(), content.settings());
    int skipped = 0;
    while (skipped < settings.skipRows() && text.skipLine()) {
      skipped++;
    }
    String delimiter = settings.delimiter();
    Matcher sepLine = SEP_LINE.matcher(text.peek(SAMPLE_SIZE).text());
    if (sepLine.lookingAt() && sepLine.group(1).charAt(0) != settings.quote()) {
      delimiter = delimiter == null ? sepLine.group(1) : delimiter;
      text.skipLine();
      skipped++;
    }
    CsvLayout layout = new CsvSniffer(content, text, skipped).sniff(delimiter);
    if (layout.isSpaced() && !content.settings().values().trim()) {
      content.note("a space follows each delimiter, and text keeps it; trim: true takes it off");
    }
    if (layout.delimiter().equals(",")) {
      columns.setDelimiter(layout.isSplit() ? Origin.Delimiter.COMMA : Origin.Delimiter.NONE);
    }
    refuseFixedWidth(layout, content.settings());
    CsvLines lines =
        new CsvLines(text, layout.delimiter(), layout.isSpaced(), content.settings(), skipped);
    return new CsvRecords(lines, layout, content, columns);
  }

  /** A stream may mix both formats, so the widths alone do not overrule a file's name. */
  private static void refuseFixedWidth(CsvLayout layout, ReadSettings settings) {
    if (layout.width() == 1 && settings.format() == null && !settings.widths().isEmpty()) {
      Setting format = Setting.of("format", "fixed_width");
      throw BadFile.needing(
          1L,
          "The file is named as CSV but has no delimiter, and fixed_width.widths is set. Set %s, or rename the file."
              .formatted(format.yaml()),
          format);
    }
  }
}
