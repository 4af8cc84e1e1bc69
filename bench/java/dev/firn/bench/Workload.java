package dev.firn.bench;

import java.util.List;
import java.util.stream.Stream;

/**
 * One load that contestants are timed on.
 *
 * @param runs how many times the load is timed; the median is used
 */
record Workload(Input input, Setting setting, int runs) {
  enum Setting {
    /** Local files into a new table of a local warehouse. */
    LOCAL,
    /** Like {@link #LOCAL}, into a table that is partitioned by day. */
    PARTITIONED("partition_by=[day(created_at)]"),
    /** Like {@link #LOCAL}, with a computed column and a condition. */
    COMPUTED("computed={total: " + StockScript.TOTAL + "}", "where=" + StockScript.CONDITION),
    /** Like {@link #LOCAL}, with three checks that every row passes. */
    CHECKED(
        "checks={has_id: id is not null, positive: quantity > 0 and price >= 0, known: \"status in ('new', 'paid', 'packed', 'shipped', 'returned')\"}"),
    /**
     * Like {@link #LOCAL}, with a default made explicit, which leaves the table to Iceberg's
     * writer.
     */
    ICEBERGS_WRITER("table_properties={write.parquet.page-size-bytes: 1048576}"),
    /** Local files into a local table that firn has created from 40 rows. */
    EXISTING_TABLE,
    /** {@link Changes} into a local table that firn has loaded with the input. */
    UPSERT("mode=upsert", "key=[id]"),
    /** Like {@link #UPSERT}, into a table that asks for position deletes. */
    MERGE_ON_READ("mode=upsert", "key=[id]", "table_properties={write.merge.mode: merge-on-read}"),
    /** Files in MinIO into a new table of Iceberg's REST server, which is on MinIO too. */
    MINIO,
    /** Like {@link #MINIO}, with a delay on each of the contestant's requests to MinIO. */
    DISTANT_MINIO;

    final List<String> firnsOptions;

    Setting(String... defaults) {
      this.firnsOptions = Stream.of(defaults).map("--set=defaults."::concat).toList();
    }

    boolean isUpsert() {
      return this == UPSERT || this == MERGE_ON_READ;
    }
  }

  Workload(Input input, Setting setting) {
    this(input, setting, 1);
  }

  Workload(Input input) {
    this(input, Setting.LOCAL);
  }

  /** Returns the totals that the table must have afterwards. */
  Totals totals() {
    return switch (setting) {
      case COMPUTED ->
          Totals.of(input.orders().filter(order -> !order.status().equals("returned")));
      case EXISTING_TABLE -> input.totals().plus(Input.FORTY_ROWS.totals());
      case UPSERT, MERGE_ON_READ -> Totals.of(input.orders().map(Changes::applyTo));
      default -> input.totals();
    };
  }

  /**
   * Returns the DuckDB query that gives the orders in the table {@code loaded}. It fails if a
   * column that the totals do not cover has a wrong value.
   */
  String orders() {
    if (setting == Setting.COMPUTED) {
      return DuckDb.requiring("total = " + StockScript.TOTAL);
    }
    return input.shape() == Input.Shape.WIDE ? WideRows.orders() : DuckDb.EVERY_ROW;
  }
}
