package dev.firn.format.csv;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.firn.format.io.BadFileException;
import dev.firn.format.io.LayoutSuggestion;
import dev.firn.format.spi.TextRow;
import dev.firn.job.CsvSettings;
import dev.firn.job.ReadSettings;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Splits text into rows of cells with FastCSV, and leaves out the empty rows. */
final class CsvTokenizer {
  private static final int SMALLEST_BUFFER = 64 * 1024;

  /**
   * A placeholder for the comment character. FastCSV requires a comment character that differs from
   * the delimiter, even when comments are disabled.
   */
  private static final char NO_COMMENT = '\ufffe';

  private final ReadSettings.Limits limits;
  private final @Nullable EscapeMaskingReader escapes;
  private final char quote;
  private final long linesBefore;
  private final Handler handler = new Handler();
  private final Iterator<TextRow> lines;
  private final StrayQuoteDetector strayQuotes;
  private boolean awaitsSpacedHeader;
  private boolean dropsSpaces;
  private long rows;
  private long quotedRows;
  private boolean keepsNullRows;
  private @Nullable String nullText;

  /**
   * Starts splitting the text.
   *
   * @param spaced whether a quoted value may start after the space that follows a delimiter
   * @param linesBefore the number of lines of the file that precede {@code text}
   */
  CsvTokenizer(
      Reader text, String delimiter, boolean spaced, ReadSettings settings, long linesBefore) {
    CsvSettings csv = settings.csv();
    this.quote = csv.quote();
    this.escapes =
        csv.escape() == null ? null : new EscapeMaskingReader(text, csv.escape(), quote, delimiter);
    this.limits = settings.limits();
    this.strayQuotes = new StrayQuoteDetector(delimiter, quote);
    this.linesBefore = linesBefore;
    this.awaitsSpacedHeader = spaced;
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

  /**
   * Returns the maximum buffer size, rounded up to a power of two. FastCSV grows its buffer by
   * doubling, and overruns the buffer if the maximum is not a power of two.
   */
  private static int bufferSize(ReadSettings.Limits limits) {
    return Integer.highestOneBit(Math.max(limits.recordSize(), SMALLEST_BUFFER) - 1) << 1;
  }

  /**
   * Makes a line that is empty or has only delimiters a row, and an unquoted cell with this text
   * null. Both suit a database's export, in which every line is a row.
   */
  void keepNullRows(@Nullable String text) {
    keepsNullRows = true;
    nullText = text;
  }

  /**
   * Returns the next row that is not empty, or null at the end of the text. Its cells are {@link
   * Cells}.
   */
  @Nullable TextRow next() {
    try {
      while (lines.hasNext()) {
        TextRow line = lines.next();
        // In a file of one column, writers use "" to distinguish an empty value from an empty line.
        if (keepsNullRows
            ? !handler.isComment
            : handler.hasText || (line.width() == 1 && line.cells().get(0) != null)) {
          rows++;
          if (awaitsSpacedHeader && line.filled() > 1) {
            awaitsSpacedHeader = false;
            dropsSpaces = handler.hasQuotedCell;
          }
          if (handler.hasQuotedCell) {
            quotedRows++;
            strayQuotes.add(line);
          }
          return line;
        }
      }
      return null;
    } catch (CsvParseException e) {
      BadFileException.rethrowIfKnown(e);
      throw explain(e);
    }
  }

  /** Takes back a row that nothing refers to any more, so that a later row needs no new memory. */
  void recycle(TextRow row) {
    handler.spare = (Cells) row.cells();
    handler.spare.clear();
  }

  /**
   * Returns whether the space after each delimiter is removed from unquoted values. It is removed
   * if the header has both quotes and such spaces, which shows that the spaces are not part of the
   * values.
   */
  boolean dropsSpaces() {
    return dropsSpaces;
  }

  /**
   * Holds the file if stray quotes seem to have merged several rows; call this method at the end of
   * the text. The check is skipped if {@code csv.escape} is set, because that setting shows that
   * the file uses quoting on purpose.
   */
  void requireNoStrayQuotes() {
    if (escapes == null) {
      strayQuotes.finish();
    }
  }

  /**
   * Returns whether quotes may be ordinary text in this file, which is so if fewer than half of the
   * earlier rows have a quoted cell. In a file that mostly uses quoting, turning quoting off would
   * put the quotes into the values.
   */
  boolean mayHavePlainQuotes() {
    long current = handler.isBuilt && handler.hasQuotedCell ? 1 : 0;
    return quotedRows == current || 2 * (quotedRows - current) < rows - current;
  }

  /** Returns the row as a line of CSV, with quotes around the values that need them. */
  String join(TextRow line, String delimiter) {
    String quoteText = String.valueOf(quote);
    return line.cells().stream()
        .map(
            cell -> {
              boolean quoted =
                  cell != null
                      && quote != CsvSettings.NO_QUOTE
                      && (cell.isEmpty()
                          || cell.contains(delimiter)
                          || StringUtils.containsAny(cell, quote, '\r', '\n'));
              return cell != null && quoted
                  ? quoteText + cell.replace(quoteText, quoteText + quoteText) + quoteText
                  : Objects.toString(cell, "");
            })
        .collect(joining(delimiter));
  }

  /**
   * Translates a parser error into a hold reason. FastCSV uses one exception class for every error,
   * so only the message distinguishes the errors.
   */
  private RuntimeException explain(CsvParseException e) {
    String message = String.valueOf(ExceptionUtils.getRootCause(e).getMessage());
    List<LayoutSuggestion> suggestions = new ArrayList<>();
    if (escapes == null) {
      suggestions.add(LayoutSuggestion.ESCAPE);
    }
    if (mayHavePlainQuotes()) {
      suggestions.add(LayoutSuggestion.NO_QUOTES);
    }
    if (message.startsWith("Unclosed")) {
      return BadFileException.withSuggestions(
          handler.line,
          "A quote that opens in this row is never closed, so the file may be cut off.",
          suggestions);
    }
    if (message.startsWith("Unexpected character")) {
      return BadFileException.withSuggestions(
          handler.line,
          "Text follows a closing quote. A quote inside a quoted value must be doubled.",
          suggestions);
    }
    return message.contains("buffer size")
        ? BadFileException.recordTooLarge(handler.line, limits)
        : e;
  }

  private final class Handler extends CsvCallbackHandler<TextRow> {
    private Cells cells = new Cells();
    private @Nullable Cells spare;
    private boolean hasText;
    private long line = 1;
    private long size;
    private boolean hasQuotedCell;
    private boolean isComment;
    private boolean isBuilt;

    @Override
    protected void beginRecord(long startingLine) {
      line = linesBefore + startingLine + (escapes == null ? 0 : escapes.hiddenLines());
      cells = spare == null ? new Cells() : spare;
      spare = null;
      hasText = false;
      size = 0;
      hasQuotedCell = false;
      isComment = false;
      isBuilt = false;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean quoted) {
      size += length;
      hasQuotedCell |= quoted;
      if (size > limits.recordSize()) {
        throw BadFileException.recordTooLarge(line, limits);
      }
      if (cells.size() > limits.columns()) {
        throw BadFileException.tooManyColumns(line, limits);
      }
      if (!quoted && (length == 0 || isNullText(buffer, offset, length))) {
        cells.addNull();
      } else if (escapes == null && !dropsSpaces) {
        hasText |= length > 0;
        cells.addChars(buffer, offset, length);
      } else {
        String cell =
            escapes == null
                ? new String(buffer, offset, length)
                : escapes.restore(buffer, offset, length);
        boolean padded = dropsSpaces && !quoted && cells.size() > 0 && !cell.isBlank();
        char[] text = (padded ? cell.stripLeading() : cell).toCharArray();
        hasText |= text.length > 0;
        cells.addChars(text, 0, text.length);
      }
    }

    private boolean isNullText(char[] buffer, int offset, int length) {
      return nullText != null
          && nullText.length() == length
          && nullText.contentEquals(CharBuffer.wrap(buffer, offset, length));
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {
      isComment = true;
      setEmpty();
    }

    @Override
    protected void setEmpty() {
      cells.addNull();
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
    protected TextRow buildRecord() {
      isBuilt = true;
      return new TextRow(line, cells);
    }
  }
}
