package dev.firn.verify;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * The number of a load's rows, and sums of their hashes, which do not depend on the rows' order.
 *
 * @param values the sums of the hashes of the rows' values
 * @param placedValues the same, with each row's position in its hash
 */
record Digest(long rows, List<Long> values, List<Long> placedValues) {
  static final Digest NO_ROWS = new Digest(0, List.of(0L, 0L), List.of(0L, 0L));

  /** Returns the digest of each group of rows, by the group's values, which may be null. */
  static Map<List<Object>, Digest> ofGroups(
      Dataset<Row> rows, ComparedRows compared, List<String> groupBy) {
    Map<List<Object>, Digest> digests = new HashMap<>();
    Column hash = functions.col(ComparedRows.HASH);
    Column placed = ComparedRows.withPosition(hash);
    int at = groupBy.size();
    rows.withColumn(ComparedRows.HASH, compared.hash())
        .groupBy(groupBy.stream().map(functions::col).toArray(Column[]::new))
        .agg(functions.count(functions.lit(1)), high(hash), low(hash), high(placed), low(placed))
        .collectAsList()
        .forEach(
            row ->
                digests.put(
                    IntStream.range(0, at).mapToObj(row::get).toList(),
                    new Digest(
                        row.getLong(at),
                        List.of(row.getLong(at + 1), row.getLong(at + 2)),
                        List.of(row.getLong(at + 3), row.getLong(at + 4)))));
    return digests;
  }

  /** Sums half of each hash, because the sum of whole hashes would overflow. */
  private static Column high(Column hash) {
    return functions.sum(functions.shiftright(hash, Integer.SIZE));
  }

  private static Column low(Column hash) {
    return high(functions.shiftleft(hash, Integer.SIZE));
  }

  boolean matches(Digest other, boolean withPositions) {
    return rows == other.rows
        && (withPositions ? placedValues.equals(other.placedValues) : values.equals(other.values));
  }
}
