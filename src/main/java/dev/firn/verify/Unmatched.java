package dev.firn.verify;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.firn.schema.rules.HoldReason;
import dev.firn.util.Words;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one load that have no match on the other side.
 *
 * @param missing the first such row of the file, or null if there is none
 * @param surplus the first such row of the table, or null if there is none
 * @param count the number of such rows, on the side that has more of them
 */
record Unmatched(@Nullable First missing, @Nullable First surplus, long count) {
  /** The number of characters that are shown before a difference inside a long value. */
  private static final int CONTEXT = 25;

  /**
   * An unmatched row.
   *
   * @param pair what the row shares with its pair on the other side, or null if that is unknown
   */
  record First(long order, long hash, @Nullable Long pair) {}

  /** A row of the table or of the file, with the hash and the text of each value. */
  record Example(
      boolean stored,
      long hash,
      @Nullable String entry,
      @Nullable Long line,
      List<Long> hashes,
      List<@Nullable String> texts,
      @Nullable String dropped) {
    private List<Integer> differingFrom(Example other) {
      return IntStream.range(0, hashes.size())
          .filter(i -> !hashes.get(i).equals(other.hashes.get(i)))
          .boxed()
          .toList();
    }

    /** Quotes a value, leaving out most of a long start that it shares with the other row's. */
    private String text(int column, Example other) {
      String text = texts.get(column);
      if (text == null) {
        return "null";
      }
      int shared = StringUtils.indexOfDifference(text, other.texts.get(column));
      return HoldReason.quote(
          shared <= 2 * CONTEXT
              ? text
              : "..." + text.substring(text.offsetByCodePoints(shared, -CONTEXT)));
    }

    private ValueDifference at(@Nullable String column, String reason) {
      return new ValueDifference(entry, line, column, reason);
    }
  }

  /** Returns the row that is described. Rows without pairs have no order that both sides share. */
  First first() {
    return surplus != null
            && (missing == null || surplus.pair() == null || surplus.order() <= missing.order())
        ? surplus
        : requireNonNull(missing);
  }

  /** Returns the likeliest pair of {@link #first} among rows that have none, or else that row. */
  First second() {
    return missing != null ? missing : first();
  }

  /** Describes the first difference, given the rows that were fetched for it. */
  ValueDifference describe(List<Example> examples, List<NestedField> columns) {
    boolean inTable = first().equals(surplus);
    return examples.stream()
        .filter(row -> row.stored() == inTable && row.hash() == first().hash())
        .findFirst()
        .map(
            row ->
                inTable
                    ? describeSurplus(row, examples, columns)
                    : row.at(null, "the row is missing from the table"))
        .map(
            difference ->
                count > 1
                    ? difference.and(" (%s differ)".formatted(Words.count(count, "row")))
                    : difference)
        .orElse(ValueDifference.SOMEWHERE);
  }

  private static ValueDifference describeSurplus(
      Example stored, List<Example> examples, List<NestedField> columns) {
    Example read =
        examples.stream()
            .filter(row -> !row.stored())
            .min(comparing(row -> row.differingFrom(stored).size()))
            .orElse(null);
    if (read == null) {
      return new ValueDifference(
          null,
          null,
          null,
          "the table has a row that the file lacks"
              + (columns.isEmpty()
                  ? ""
                  : ", whose %s is %s".formatted(columns.get(0).name(), stored.text(0, stored))));
    }
    List<Integer> differing = read.differingFrom(stored);
    if (differing.isEmpty()) {
      return read.at(
          read.dropped(),
          read.dropped() == null
              ? "the table has the row more often than the file"
              : "the file has a value, but the table no longer has this column");
    }
    int column = differing.get(0);
    return read.at(
        columns.get(column).name(),
        "the file has %s, but the table has %s"
            .formatted(read.text(column, stored), stored.text(column, read)));
  }
}
