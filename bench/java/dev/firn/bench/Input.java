package dev.firn.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Describes a generated source. It has a folder for each stream, with files of orders whose ids
 * count from 1.
 *
 * @param files the number of files in each stream
 * @param rows the number of rows in each file
 * @param copies how many names each file has, as hard links
 */
record Input(Format format, Shape shape, int streams, int files, int rows, int copies) {
  static final String STREAM = "orders";
  static final Input FORTY_ROWS = new Input(Format.CSV, 1, 40);

  enum Format {
    CSV("csv", "csv"),
    CSV_WITH_LINE_BREAKS("csv", "csv"),
    GZIP_CSV("csv.gz", "csv"),
    JSON_LINES("jsonl", "json"),
    PARQUET("parquet", "parquet");

    final String extension;
    final String sparkName;

    Format(String extension, String sparkName) {
      this.extension = extension;
      this.sparkName = sparkName;
    }
  }

  enum Shape {
    /** An order in each row, at any time of a year. */
    PLAIN,
    /** An order in each row, at any time of 30 days. Every file has rows of every day. */
    ONE_MONTH,
    /** {@link WideRows}, in CSV only. */
    WIDE
  }

  Input(Format format, int files, int rows) {
    this(format, Shape.PLAIN, 1, files, rows, 1);
  }

  Input as(Format other) {
    return new Input(other, shape, streams, files, rows, copies);
  }

  Input shaped(Shape other) {
    return new Input(format, other, streams, files, rows, copies);
  }

  Input withCopies(int count) {
    return new Input(format, shape, streams, files, rows, count);
  }

  int ordersInAFile() {
    return shape == Shape.WIDE ? rows * WideRows.ORDERS : rows;
  }

  Order order(long id) {
    Order order = Order.of(id, format == Format.CSV_WITH_LINE_BREAKS);
    return shape == Shape.ONE_MONTH ? order.withinDays(30) : order;
  }

  /** Returns the orders of all the files, without their copies. */
  Stream<Order> orders() {
    return LongStream.rangeClosed(1, (long) streams * files * ordersInAFile())
        .mapToObj(this::order);
  }

  List<String> streamNames() {
    return IntStream.range(0, streams).mapToObj(i -> i == 0 ? STREAM : STREAM + "_" + i).toList();
  }

  Totals totals() {
    return Totals.of(orders()).times(copies);
  }

  String name() {
    return "%s-%s-%dx%dx%d%s"
        .formatted(
            format.name().toLowerCase(Locale.ROOT),
            shape.name().toLowerCase(Locale.ROOT),
            streams,
            files,
            rows,
            copies == 1 ? "" : "-linked-" + copies);
  }
}
