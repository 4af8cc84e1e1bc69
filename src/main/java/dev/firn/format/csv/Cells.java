package dev.firn.format.csv;

import dev.firn.format.spi.RecordColumn;
import dev.firn.schema.infer.PlainColumnReader;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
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
  private static final int FIRST_CHARS = 128;
  private static final int FIRST_CELLS = 8;
  private static final int MOST_CHARS = 128 << 10;

  private final List<String> strings = new ArrayList<>();
  private char[] chars = new char[FIRST_CHARS];
  private int used;

  /**
   * For each cell its start and its length. In place of a length there may be {@link #NULL}, or
   * {@link #STRING} after an index into {@code strings}.
   */
  private int[] ranges = new int[2 * FIRST_CELLS];

  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public @Nullable String get(int cell) {
    return switch (length(Objects.checkIndex(cell, size))) {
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

  @Override
  public void clear() {
    used = 0;
    size = 0;
    strings.clear();
  }

  void addNull() {
    addRange(used, NULL);
  }

  void addChars(char[] text, int start, int length) {
    if (length > chars.length - used) {
      if (length > MOST_CHARS - used) {
        addRange(strings.size(), STRING);
        strings.add(new String(text, start, length));
        return;
      }
      chars = Arrays.copyOf(chars, Math.min(MOST_CHARS, 2 * (used + length)));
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
}
