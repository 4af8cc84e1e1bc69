package dev.firn.job;

import java.util.ArrayList;
import java.util.List;

/**
 * Counts files and keeps the first few names, for a note that stays short however many there are.
 */
public final class Tally {
  private static final int NAMED = 3;

  private final List<String> names = new ArrayList<>();
  private long count;

  public void add(String name) {
    if (count++ < NAMED) {
      names.add(name);
    }
  }

  public long count() {
    return count;
  }

  public boolean isEmpty() {
    return count == 0;
  }

  /** As in "a.csv, b.csv, c.csv and 7 more". */
  public String names() {
    return String.join(", ", names)
        + (count > NAMED ? " and " + Words.number(count - NAMED) + " more" : "");
  }
}
