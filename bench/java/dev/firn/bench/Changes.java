package dev.firn.bench;

import java.util.SplittableRandom;

/** New values for one order in every 500, which is 10,000 scattered keys in five million. */
final class Changes {
  private static final int ONE_IN = 500;

  private Changes() {}

  private static boolean isChanged(Order order) {
    long block = (order.id() - 1) / ONE_IN;
    return (order.id() - 1) % ONE_IN == new SplittableRandom(block).nextInt(ONE_IN);
  }

  static Order applyTo(Order order) {
    return isChanged(order) ? Order.of(-order.id(), false).withId(order.id()) : order;
  }

  static String csv(Input input) {
    StringBuilder text = new StringBuilder(Order.CSV_HEADER);
    input.orders().filter(Changes::isChanged).forEach(order -> applyTo(order).appendCsv(text));
    return text.toString();
  }
}
