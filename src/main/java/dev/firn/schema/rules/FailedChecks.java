package dev.firn.schema.rules;

import dev.firn.util.Words;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one file that fail the stream's checks.
 *
 * @param byCheck the failures of each check that has any, in the order of their first rows
 */
public record FailedChecks(Map<String, Failures> byCheck) implements Serializable {
  public static final FailedChecks NONE = new FailedChecks(Map.of());

  /**
   * The number of rows that fail one check, and the first of them.
   *
   * @param entry the archive entry that has the first row, or null if the file is not an archive
   * @param values the first row's values in the columns that the check uses, as words such as "qty
   *     is -1"; empty if it uses none
   */
  public record Failures(long rows, long line, @Nullable String entry, String values)
      implements Serializable {
    public Failures withRows(long count) {
      return new Failures(count, line, entry, values);
    }

    /** Returns the values as the end of a sentence about the row. */
    public String where() {
      return values.isEmpty() ? "" : ", where " + values;
    }
  }

  public boolean isEmpty() {
    return byCheck.isEmpty();
  }

  /** Returns the number of rows that fail each check. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    byCheck.forEach((check, failures) -> counts.put(check, failures.rows()));
    return counts;
  }

  /** Returns counts as words, such as "positive: 2, has_id: 1". */
  public static String describe(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .map(count -> count.getKey() + ": " + Words.number(count.getValue()))
        .collect(Collectors.joining(", "));
  }

  /**
   * Adds the failures of a later part of the file.
   *
   * @param lineShift the number to add to that part's lines to obtain the file's
   */
  public FailedChecks followedBy(FailedChecks later, long lineShift) {
    Map<String, Failures> all = new LinkedHashMap<>(byCheck);
    later.byCheck.forEach(
        (check, more) ->
            all.merge(
                check,
                new Failures(more.rows, more.line + lineShift, more.entry, more.values),
                (first, second) -> first.withRows(first.rows + second.rows)));
    return new FailedChecks(all);
  }

  /** Returns the reason to hold the file, which must have a failure. */
  public HoldReason holdReason() {
    Map.Entry<String, Failures> first = byCheck.entrySet().iterator().next();
    Failures row = first.getValue();
    return HoldReason.at(
            row.line(),
            "The check %s fails on this row%s.%s Fix the file, or set on_failed_check to flag or drop."
                .formatted(
                    first.getKey(),
                    row.where(),
                    byCheck.size() == 1 && row.rows() == 1
                        ? ""
                        : " The file's failing rows by check are %s."
                            .formatted(describe(counts()))))
        .within(row.entry());
  }
}
