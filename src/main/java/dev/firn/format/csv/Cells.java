package dev.firn.format.csv;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one row, as ranges of an array of characters. A cell becomes a string only when it
 * is asked for, because most go straight into a column vector. A null cell is empty and had no
 * quotes.
 */
final class Cells extends AbstractList<@Nullable String> implements RandomAccess {
  private final char[] chars;

  /** For each cell its start and its length, which is -1 for null. */
  private final int[] ranges;

  private Cells(char[] chars, int[] ranges) {
    this.chars = chars;
    this.ranges = ranges;
  }

  @Override
  public int size() {
    return ranges.length / 2;
  }

  @Override
  public @Nullable String get(int cell) {
    return isNull(cell) ? null : new String(chars, start(cell), length(cell));
  }

  char[] chars() {
    return chars;
  }

  boolean isNull(int cell) {
    return length(cell) < 0;
  }

  int start(int cell) {
    return ranges[2 * cell];
  }

  int length(int cell) {
    return ranges[2 * cell + 1];
  }

  /** Returns a cell's first character, or a space if it has none. */
  char initial(int cell) {
    return length(cell) > 0 ? chars[start(cell)] : ' ';
  }

  /**
   * Collects the cells of one row after another. Consecutive rows share an array, which is never
   * overwritten.
   */
  static final class Builder {
    private static final int FIRST_CHARS = 1 << 10;
    private static final int USUAL_CHARS = 32 << 10;

    private char[] chars = new char[FIRST_CHARS];
    private int rowStart;
    private int used;
    private int[] ranges = new int[32];
    private int size;

    void startRow() {
      rowStart = used;
      size = 0;
    }

    int size() {
      return size;
    }

    void addNull() {
      addRange(used, -1);
    }

    void add(char[] text, int start, int length) {
      if (length > chars.length - used) {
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
      int needed = Math.addExact(Math.addExact(kept, more), Math.min(kept, Integer.MAX_VALUE / 8));
      char[] moved = new char[Math.max(needed, 2 * Math.min(USUAL_CHARS / 2, chars.length))];
      System.arraycopy(chars, rowStart, moved, 0, kept);
      for (int cell = 0; cell < size; cell++) {
        ranges[2 * cell] -= rowStart;
      }
      chars = moved;
      rowStart = 0;
      used = kept;
    }

    Cells build() {
      return new Cells(chars, Arrays.copyOf(ranges, 2 * size));
    }
  }
}
