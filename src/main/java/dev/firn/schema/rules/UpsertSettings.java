package dev.firn.schema.rules;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@code mode: upsert}, under which the table keeps one row for each key, and of
 * {@code mode: history}. The column names are in the form that {@code ColumnNames.clean} returns.
 *
 * @param key the columns that identify a row
 * @param orderBy the columns that order the rows of one key; the row with the greatest values is
 *     the newest
 * @param deleteWhen a Spark SQL condition; a row that meets it deletes its key from the table. Null
 *     if the stream does not set {@code delete_when}.
 * @param keepsHistory whether the mode is history, which keeps a row for each version of a key
 */
public record UpsertSettings(
    List<String> key, List<String> orderBy, @Nullable String deleteWhen, boolean keepsHistory)
    implements Serializable {
  /**
   * The value of the {@code _op_type} column in a row that deletes its key. Such a row is never
   * stored in a table.
   */
  public static final String DELETE = "d";

  public UpsertSettings with(List<String> otherOrderBy, String otherDeleteWhen) {
    return new UpsertSettings(key, otherOrderBy, otherDeleteWhen, keepsHistory);
  }

  /** Returns the mode as the job file has it, for a message. */
  public String mode() {
    return keepsHistory ? "mode: history" : "mode: upsert";
  }
}
