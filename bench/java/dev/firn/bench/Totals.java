package dev.firn.bench;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The row count and a sum for each column of a set of orders. A correct load preserves all these
 * figures.
 */
record Totals(List<Long> sums) {
  /**
   * The DuckDB select list that computes the totals, whichever column types a contestant has
   * chosen.
   */
  static final String SQL =
      """
      count(*), sum(id), sum(customer_id), sum(strlen(status)), sum(quantity),
      sum((price * 100)::bigint), sum(epoch_ms(created_at::timestamptz) // 1000), sum(strlen(note))
      """;

  static Totals of(Stream<Order> orders) {
    long[] sums = new long[8];
    orders.forEach(
        order -> {
          sums[0]++;
          sums[1] += order.id();
          sums[2] += order.customer();
          sums[3] += order.status().length();
          sums[4] += order.quantity();
          sums[5] += order.cents();
          sums[6] += order.epochSecond();
          sums[7] += order.note().length();
        });
    return new Totals(LongStream.of(sums).boxed().toList());
  }

  Totals plus(Totals other) {
    return new Totals(
        IntStream.range(0, sums.size()).mapToObj(i -> sums.get(i) + other.sums.get(i)).toList());
  }

  Totals times(int copies) {
    return new Totals(sums.stream().map(sum -> sum * copies).toList());
  }
}
