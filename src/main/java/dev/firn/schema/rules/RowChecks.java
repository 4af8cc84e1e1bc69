package dev.firn.schema.rules;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * The rules of quality that a stream's rows must meet.
 *
 * @param conditions the Spark SQL condition of each check, by the check's name. A row fails a check
 *     if the condition is false, and passes if it is true or null
 * @param unique the columns whose values, taken together, no two rows of the table share
 */
public record RowChecks(Map<String, String> conditions, OnFailure onFailure, List<String> unique)
    implements Serializable {
  public static final RowChecks NONE = new RowChecks(Map.of(), OnFailure.HOLD, List.of());

  /** The {@code on_failed_check} setting. The constants' names are part of stored hashes. */
  public enum OnFailure {
    /** Holds the row's file. */
    HOLD,
    /** Loads the row, with the names of its failed checks. */
    FLAG,
    /** Leaves the row out. */
    DROP
  }

  /** Returns whether there are conditions, and a row that fails one is treated in this way. */
  public boolean has(OnFailure action) {
    return !conditions.isEmpty() && onFailure == action;
  }

  RowChecks withConditions(BinaryOperator<String> replace) {
    Map<String, String> replaced = new LinkedHashMap<>();
    conditions.forEach((name, sql) -> replaced.put(name, replace.apply("checks." + name, sql)));
    return new RowChecks(replaced, onFailure, unique);
  }

  RowChecks mapColumnNames(UnaryOperator<String> mapper) {
    return new RowChecks(conditions, onFailure, unique.stream().map(mapper).toList());
  }
}
