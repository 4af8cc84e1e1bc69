package dev.firn.bench;

import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A generated row. Its values depend only on a fixed seed and its id, so the same rows can be split
 * into any number of files, and summed without reading those files.
 *
 * @param second the order's time, in seconds from the start of {@link #FIRST_DAY}
 */
record Order(
    long id, int customer, String status, int quantity, int cents, int second, String note) {
  static final String CSV_HEADER = "id,customer_id,status,quantity,price,created_at,note\n";

  private static final long SEED = 20260101;
  private static final int DAY = 86_400;
  private static final LocalDate FIRST_DAY = LocalDate.of(2025, 1, 1);
  private static final List<String> DATES =
      IntStream.range(0, 365).mapToObj(day -> FIRST_DAY.plusDays(day).toString()).toList();
  private static final String[] STATUSES = {"new", "paid", "packed", "shipped", "returned"};
  private static final String[] WORDS =
      ("leave ring call after before noon door porch gate twice gift wrap fragile upstairs back side"
              + " office urgent weekend please invoice neighbour reception blue small spare box key"
              + " dog late early Friday")
          .split(" ");

  /**
   * Returns the order with this id. One note in ten has a comma, and one in fifty has a quote. If
   * {@code lineBreaks} is set, one note in ten has a line break.
   */
  static Order of(long id, boolean lineBreaks) {
    SplittableRandom random = new SplittableRandom(SEED + id);
    int kind = random.nextInt(50);
    String gap = kind < 5 ? ", " : kind == 5 ? " 12\" " : kind >= 45 && lineBreaks ? "\n" : " ";
    return new Order(
        id,
        1 + random.nextInt(1_000_000),
        STATUSES[random.nextInt(STATUSES.length)],
        1 + random.nextInt(20),
        100 + random.nextInt(99_900),
        random.nextInt(DATES.size() * DAY),
        word(random) + gap + word(random) + " " + word(random) + " " + random.nextInt(100_000));
  }

  private static String word(SplittableRandom random) {
    return WORDS[random.nextInt(WORDS.length)];
  }

  Order withId(long other) {
    return new Order(other, customer, status, quantity, cents, second, note);
  }

  Order withinDays(int days) {
    return new Order(id, customer, status, quantity, cents, second % (days * DAY), note);
  }

  long epochSecond() {
    return FIRST_DAY.toEpochDay() * DAY + second;
  }

  void appendCsv(StringBuilder out) {
    out.append(id).append(',').append(customer).append(',').append(status).append(',');
    appendPrice(out.append(quantity).append(','));
    appendTime(out.append(','));
    if (note.indexOf(',') >= 0 || note.indexOf('"') >= 0 || note.indexOf('\n') >= 0) {
      out.append(",\"").append(note.replace("\"", "\"\"")).append("\"\n");
    } else {
      out.append(',').append(note).append('\n');
    }
  }

  void appendJson(StringBuilder out) {
    out.append("{\"id\":").append(id).append(",\"customer_id\":").append(customer);
    out.append(",\"status\":\"").append(status).append("\",\"quantity\":").append(quantity);
    appendPrice(out.append(",\"price\":"));
    appendTime(out.append(",\"created_at\":\""));
    out.append("\",\"note\":\"").append(note.replace("\"", "\\\"").replace("\n", "\\n"));
    out.append("\"}\n");
  }

  private void appendPrice(StringBuilder out) {
    twoDigits(out.append(cents / 100).append('.'), cents % 100);
  }

  private void appendTime(StringBuilder out) {
    twoDigits(out.append(DATES.get(second / DAY)).append('T'), second / 3600 % 24);
    twoDigits(out.append(':'), second / 60 % 60);
    twoDigits(out.append(':'), second % 60);
    out.append('Z');
  }

  private static void twoDigits(StringBuilder out, int number) {
    out.append((char) ('0' + number / 10)).append((char) ('0' + number % 10));
  }
}
