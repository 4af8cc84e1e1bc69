package dev.firn.schema;

import org.jspecify.annotations.Nullable;

/**
 * What reading a column needs to know of its file.
 *
 * @param place the file's URL, for notes
 * @param ahead null while the file is only being searched for proofs
 */
public record Origin(String place, Delimiter delimiter, @Nullable Ahead ahead) {
  /** What lies between a row's values. Beside a comma, a comma is hardly the decimal mark. */
  public enum Delimiter {
    COMMA,
    /** There is one column, in a file that would have had commas. */
    NONE,
    OTHER
  }

  /**
   * A habit that holds for a column of one file. A plain 2.5 between commas tells nothing of
   * others.
   */
  public record Proof(Habit habit, boolean worthRemembering) {}

  /** Searches the rest of a file. */
  @FunctionalInterface
  public interface Ahead {
    /** This habit or its opposite, whichever a value of the column proves first. */
    @Nullable Proof proof(Header header, Habit either);
  }
}
