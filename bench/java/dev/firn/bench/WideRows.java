package dev.firn.bench;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** Rows of 150 columns: 21 consecutive orders side by side, and three small numbers. */
final class WideRows {
  static final int ORDERS = 21;

  private static final List<String> COLUMNS = List.of(Order.CSV_HEADER.strip().split(","));

  private WideRows() {}

  static String csvHeader() {
    return forEachOrder("%1$s_%2$d", ",", "%s", ",") + ",shop,till,lane\n";
  }

  /** Appends an order's columns, and ends the row if the order is its last. */
  static void appendCsv(Order order, StringBuilder out) {
    order.appendCsv(out);
    out.setCharAt(out.length() - 1, ',');
    if (order.id() % ORDERS == 0) {
      long row = order.id() / ORDERS;
      out.append(row % 97).append(',').append(row % 11).append(',').append(row % 2).append('\n');
    }
  }

  /** Returns the DuckDB query that gives a row for each order in the table {@code loaded}. */
  static String orders() {
    String checked =
        DuckDb.requiring(
            "[shop, till, lane] = [id_%1$d // %1$d %% n for n in [97, 11, 2]]".formatted(ORDERS));
    return "with wide as not materialized (%s) ".formatted(checked)
        + forEachOrder("%1$s_%2$d as %1$s", ", ", "select %s from wide", " union all ");
  }

  private static String forEachOrder(
      String column, String betweenColumns, String order, String betweenOrders) {
    return IntStream.rangeClosed(1, ORDERS)
        .mapToObj(
            place ->
                COLUMNS.stream()
                    .map(name -> column.formatted(name, place))
                    .collect(joining(betweenColumns)))
        .map(order::formatted)
        .collect(joining(betweenOrders));
  }
}
