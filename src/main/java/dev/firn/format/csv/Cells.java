package dev.firn.format.csv;

import dev.firn.format.spi.RecordColumn;
import dev.firn.schema.infer.PlainColumnReader;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one row, as ranges of an array of characters. A cell becomes a string only when it
 * is asked for, because most go straight into a column vector. A null cell is empty and had no
 * quotes.
 *
 * <p>The last cells of a very long row are kept as strings instead, which usually take half the
 * memory.
 */
final class Cells extends AbstractList<@Nullable String> implements RandomAccess {
  private static final int NULL = -1;
  private static final int STRING = -2;

  private final char[] chars;
  private final List<String> strings;

  /**
   * For each cell its start and its length. In place of a length there may be {@link #NULL}, or
   * {@link #STRING} after an index into {@code strings}.
   */
  private final int[] ranges;

  private Cells(char[] chars, List<String> strings, int[] ranges) {
    this.chars = chars;
    this.strings = strings;
    this.ranges = ranges;
  }

  @Override
  public int size() {
    return ranges.length / 2;
  }

  @Override
  public @Nullable String get(int cell) {
    return switch (length(cell)) {
      case NULL -> null;
      case STRING -> strings.get(start(cell));
      default -> new String(chars, start(cell), length(cell));
    };
  }

  /** Passes a cell to its column, unless it is null. */
  void putInto(RecordColumn column, int cell) {
    if (length(cell) >= 0) {
      column.chars(PlainColumnReader.Form.TEXT, chars, start(cell), length(cell));
    } else if (length(cell) == STRING) {
      column.text(strings.get(start(cell)));
    }
  }

  private int start(int cell) {
    return ranges[2 * cell];
  }

  private int length(int cell) {
    return ranges[2 * cell + 1];
  }

  /** Returns a cell's first character, or a space if it has none. */
  char initial(int cell) {
    if (length(cell) == STRING) {
      return strings.get(start(cell)).charAt(0);
    }
    return length(cell) > 0 ? chars[start(cell)] : ' ';
  }

  /**
   * Collects the cells of one row after another. Consecutive rows share an array, which is never
   * overwritten.
   */
  static final class Builder {
    private static final int FIRST_CHARS = 1 << 10;
    private static final int USUAL_CHARS = 32 << 10;
    private static final int MOST_CHARS_OF_ROW = 128 << 10;

    private final List<String> strings = new ArrayList<>();
    private char[] chars = new char[FIRST_CHARS];
    private int rowStart;
    private int used;
    private int[] ranges = new int[32];
    private int size;

    void startRow() {
      rowStart = used;
      size = 0;
      strings.clear();
    }

    int size() {
      return size;
    }

    void addNull() {
      addRange(used, NULL);
    }

    void add(char[] text, int start, int length) {
      if (length > chars.length - used) {
        if (length > MOST_CHARS_OF_ROW - (used - rowStart)) {
          addRange(strings.size(), STRING);
          strings.add(new String(text, start, length));
          return;
        }
        moveRow(length);
      }
      System.arraycopy(text, start, chars, used, length);
      addRange(used, length);
      used += length;
    }

    private void addRange(int start, int length) {
      if (2 * size == ranges.length) {
        ranges = Arrays.copyOf(ranges, 2 * ranges.length);
      }
      ranges[2 * size] = start;
      ranges[2 * size++ + 1] = length;
    }

    /** Moves the current row to a new array that has room for this many more characters. */
    private void moveRow(int more) {
      int kept = used - rowStart;
      char[] moved = new char[Math.max(2 * kept + more, Math.min(USUAL_CHARS, 2 * chars.length))];
      System.arraycopy(chars, rowStart, moved, 0, kept);
      for (int cell = 0; cell < size; cell++) {
        ranges[2 * cell] -= ranges[2 * cell + 1] == STRING ? 0 : rowStart;
      }
      chars = moved;
      rowStart = 0;
      used = kept;
    }

    Cells build() {
      return new Cells(
          chars,
          strings.isEmpty() ? List.of() : List.copyOf(strings),
          Arrays.copyOf(ranges, 2 * size));
    }
  }
}
