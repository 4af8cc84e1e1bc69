package dev.firn.write.parquet;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;

/**
 * The definition levels or the repetition levels of a page. Until a level differs from the first,
 * only their number is kept, so a column without nulls costs nothing here.
 */
final class Levels {
  private final int bitWidth;
  private int[] levels = {};
  private int count;
  private int first;
  private boolean allEqual = true;

  Levels(int maxLevel) {
    this.bitWidth = BytesUtils.getWidthFromMaxInt(maxLevel);
  }

  void add(int level, int times) {
    if (count == 0) {
      first = level;
    }
    if (!allEqual || level != first) {
      if (count + times + RunLengths.GROUP > levels.length) {
        levels = Arrays.copyOf(levels, count + times + RunLengths.GROUP + count / 2);
      }
      if (allEqual) {
        Arrays.fill(levels, 0, count, first);
        allEqual = false;
      }
      for (int i = 0; i < times; i++) {
        levels[count + i] = level;
      }
    }
    count += times;
  }

  int count() {
    return count;
  }

  long memory() {
    return (long) Integer.BYTES * levels.length;
  }

  /** Returns whether pages have these levels, which they do not if the only level is zero. */
  boolean areStored() {
    return bitWidth > 0;
  }

  /** Appends the levels to a page, after their length, and starts the next page. */
  void endPage(ByteSink page) {
    if (areStored()) {
      int lengthAt = page.extend(Integer.BYTES);
      if (allEqual) {
        RunLengths.run(first, count, bitWidth, page);
      } else {
        RunLengths.encode(levels, count, bitWidth, page);
      }
      ByteSink.INTS.set(page.bytes(), lengthAt, page.size() - lengthAt - Integer.BYTES);
    }
    count = 0;
    allEqual = true;
  }
}
