package dev.firn.format;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Setting;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Splits text into rows of cells with FastCSV, and leaves out the empty rows. */
final class CsvLines {
  private static final int SMALLEST_BUFFER = 64 * 1024;

  /** FastCSV wants one that differs from the delimiter, even with comments off. */
  private static final char NO_COMMENT = '\ufffe';

  /** One row. A cell is null if it is empty and has no quotes. */
  record Line(long number, List<@Nullable String> cells) {
    int width() {
      return cells.size();
    }

    boolean isBlank(int cell) {
      return StringUtils.isBlank(cells.get(cell));
    }

    /** Whether this cell and all after it have no text. */
    boolean isEmptyFrom(int cell) {
      for (int i = cell; i < cells.size(); i++) {
        if (StringUtils.isNotEmpty(cells.get(i))) {
          return false;
        }
      }
      return true;
    }
  }

  private final ReadSettings.Limits limits;
  private final @Nullable Escapes escapes;
  private final char quote;
  private final long linesBefore;
  private final Handler handler = new Handler();
  private final Iterator<Line> lines;

  /** If {@code spaced}, a quote opens a value even after the space that follows a delimiter. */
  CsvLines(Reader text, String delimiter, boolean spaced, ReadSettings settings, long linesBefore) {
    ReadSettings.Csv csv = settings.csv();
    this.quote = csv.quote();
    this.escapes = csv.escape() == null ? null : new Escapes(text, csv.escape(), quote, delimiter);
    this.limits = settings.limits();
    this.linesBefore = linesBefore;
    this.lines =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .quoteCharacter(quote)
            .trimWhitespacesAroundQuotes(spaced)
            .commentStrategy(csv.comment() == null ? CommentStrategy.NONE : CommentStrategy.SKIP)
            .commentCharacter(Objects.requireNonNullElse(csv.comment(), NO_COMMENT))
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .maxBufferSize(bufferSize(limits))
            .build(handler, escapes == null ? text : escapes)
            .iterator();
  }

  /** FastCSV doubles its buffer, and overruns it if the last step is cut short by the maximum. */
  private static int bufferSize(ReadSettings.Limits limits) {
    return Integer.highestOneBit(Math.max(limits.recordSize(), SMALLEST_BUFFER) - 1) << 1;
  }

  @Nullable Line next() {
    try {
      while (lines.hasNext()) {
        Line line = lines.next();
        // In a file of one column, "" is how writers tell an empty value from an empty line.
        if (line.width() == 1 ? line.cells().get(0) != null : !line.isEmptyFrom(0)) {
          return line;
        }
      }
      return null;
    } catch (CsvParseException e) {
      BadFile.rethrowIfKnown(e);
      throw explain(e);
    }
  }

  /** A row's text, with quotes where a value needs them. */
  String join(Line line, String delimiter) {
    String mark = String.valueOf(quote);
    return line.cells().stream()
        .map(
            cell -> {
              boolean quoted =
                  cell != null
                      && quote != ReadSettings.Csv.NO_QUOTE
                      && (cell.isEmpty()
                          || cell.contains(delimiter)
                          || StringUtils.containsAny(cell, quote, '\r', '\n'));
              return cell != null && quoted
                  ? mark + cell.replace(mark, mark + mark) + mark
                  : Objects.toString(cell, "");
            })
        .collect(joining(delimiter));
  }

  /** FastCSV has one exception for every fault, so only its words tell them apart. */
  private RuntimeException explain(CsvParseException e) {
    String message = String.valueOf(ExceptionUtils.getRootCause(e).getMessage());
    Setting noQuotes = Setting.quoting(List.of("csv", "quote"), "");
    Setting escape = Setting.quoting(List.of("csv", "escape"), "\\");
    if (message.startsWith("Unclosed")) {
      return BadFile.needing(
          handler.line,
          "A quote that opens in this row is never closed, so the file may be cut off. Mend it or, if quotes are plain text here, set %s."
              .formatted(noQuotes.yaml()),
          noQuotes);
    }
    if (message.startsWith("Unexpected character")) {
      return BadFile.needing(
          handler.line,
          "Text follows a closing quote. A quote inside a quoted value must be doubled. If a backslash escapes it, as Spark writes, set %s; if quotes are plain text here, %s."
              .formatted(escape.yaml(), noQuotes.yaml()),
          escape,
          noQuotes);
    }
    return message.contains("buffer size") ? BadFile.recordTooLarge(handler.line, limits) : e;
  }

  private final class Handler extends CsvCallbackHandler<Line> {
    private List<@Nullable String> cells = new ArrayList<>();
    private long line = 1;
    private long size;

    @Override
    protected void beginRecord(long startingLine) {
      line = linesBefore + startingLine + (escapes == null ? 0 : escapes.hiddenLines());
      cells = new ArrayList<>(cells.size());
      size = 0;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean quoted) {
      size += length;
      if (size > limits.recordSize()) {
        throw BadFile.recordTooLarge(line, limits);
      }
      if (cells.size() > limits.columns()) {
        throw BadFile.tooManyColumns(line, limits);
      }
      if (length == 0 && !quoted) {
        cells.add(null);
      } else {
        cells.add(
            escapes == null
                ? new String(buffer, offset, length)
                : escapes.restore(buffer, offset, length));
      }
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {
      setEmpty();
    }

    @Override
    protected void setEmpty() {
      cells.add(null);
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return cells.size();
    }

    @Override
    protected Line buildRecord() {
      return new Line(line, cells);
    }
  }
}
