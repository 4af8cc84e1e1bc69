package dev.firn.feed.envelope;

import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Gives each of a file's change events a text that sorts in the order in which the changes were
 * made. Tables store these texts and compare them with later ones, so their form must never change.
 *
 * <p>The text starts with the position in the database's log, which puts a repeated event in its
 * first place and holds across Kafka partitions. The file's first Kafka offset follows, to break
 * ties. A position in a log ends with the time of the change, which together with the offset shows
 * whether the log has started again. An upsert breaks the remaining ties by the order of the rows
 * in the file.
 */
final class DebeziumPosition {
  /** Sorts before every other character of a position. */
  static final String BEFORE_OFFSET = "#";

  private static final String BEFORE_TIME = "@";

  /** Finds the offset, which may be empty, and the time in a position that has a time. */
  static final Pattern OFFSET_AND_TIME =
      Pattern.compile(BEFORE_OFFSET + "(\\d*)" + BEFORE_TIME + "(\\d+)$");

  static final String UP_TO_OFFSET = "^((?:log|clock):[^#]*" + BEFORE_OFFSET + ")\\d*";

  private static final int DIGITS = 20;
  private static final Pattern FIRST_OFFSET = Pattern.compile("\\+\\d+\\+(\\d+)(\\.[^+]*)?$");
  private static final Pattern IN_SOURCE = Pattern.compile("(log|clock):[\\p{XDigit}:.]{20,}");
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private final String offset;

  DebeziumPosition(String fileName) {
    Matcher name = FIRST_OFFSET.matcher(fileName);
    this.offset = BEFORE_OFFSET + (name.find() ? padded(name.group(1)) : "");
  }

  /** Returns the position of an event, given what {@link #inSource} returned for it. */
  String of(DebeziumEvent event, String inSource) {
    List<String> time = isInLog(inSource) ? numbers(event.source("ts_ms")) : List.of();
    return inSource + offset + (time.isEmpty() ? "" : BEFORE_TIME + time.get(0));
  }

  /**
   * Returns whether one event came after another: either the log says so, or both Kafka and the
   * database's clock do, as they do once the log has started again.
   */
  static boolean isAfter(String position, String other) {
    if (withoutOffset(position).compareTo(withoutOffset(other)) > 0) {
      return true;
    }
    Matcher own = OFFSET_AND_TIME.matcher(position);
    Matcher others = OFFSET_AND_TIME.matcher(other);
    return own.find()
        && others.find()
        && own.group(1).compareTo(others.group(1)) > 0
        && own.group(2).compareTo(others.group(2)) > 0;
  }

  /** Returns the part of a position that the database decides. */
  private static String withoutOffset(String position) {
    return StringUtils.substringBefore(position, BEFORE_OFFSET);
  }

  /**
   * Returns an event's position in the database's log or, failing that, its time. A time sorts
   * before any position in a log. The result is empty if the event has neither.
   */
  static String inSource(DebeziumEvent event) {
    List<String> log = inLog(event);
    if (!log.isEmpty()) {
      return "log:" + String.join(".", log);
    }
    List<String> time = numbers(event.source("ts_ms"), event.source("ord"));
    return time.isEmpty() ? "" : "clock:" + String.join(".", time);
  }

  static boolean isValid(String position) {
    return IN_SOURCE.matcher(withoutOffset(position)).matches();
  }

  static boolean isInLog(String inSource) {
    return inSource.startsWith("log:");
  }

  private static List<String> inLog(DebeziumEvent event) {
    // SQL Server and Db2 write hexadecimal of a fixed width.
    if (!event.source("commit_lsn").isNull()) {
      return Stream.concat(
              Stream.of(event.source("commit_lsn").text(), event.source("change_lsn").text())
                  .filter(lsn -> !lsn.isEmpty()),
              numbers(event.source("event_serial_no")).stream())
          .toList();
    }
    // MySQL and MariaDB number their log files, and the number may outgrow its padding.
    if (!event.source("file").text().isEmpty() && !event.source("pos").isNull()) {
      Node file = new Node.Text(StringUtils.substringAfterLast(event.source("file").text(), "."));
      return numbers(file, event.source("pos"), event.source("row"));
    }
    // Oracle.
    if (!event.source("scn").isNull()) {
      Node commit = event.source("commit_scn");
      return numbers(commit.isNull() ? event.source("scn") : commit, event.source("scn"));
    }
    return inPostgresLog(event);
  }

  /**
   * Returns a position in PostgreSQL's log. A transaction that was open during the snapshot has an
   * LSN below the snapshot's, although its changes are newer. The event's {@code sequence} also has
   * the LSN of the commit before the event, so the greater of the two leads.
   */
  private static List<String> inPostgresLog(DebeziumEvent event) {
    List<String> lsns =
        Stream.concat(
                NUMBER
                    .matcher(event.source("sequence").text())
                    .results()
                    .map(number -> padded(number.group())),
                numbers(event.source("lsn")).stream())
            .toList();
    return lsns.isEmpty() ? lsns : List.of(Collections.max(lsns), lsns.get(lsns.size() - 1));
  }

  private static List<String> numbers(Node... values) {
    return Stream.of(values)
        .map(Node::text)
        .filter(StringUtils::isNumeric)
        .map(DebeziumPosition::padded)
        .toList();
  }

  private static String padded(String digits) {
    return StringUtils.leftPad(StringUtils.stripStart(digits, "0"), DIGITS, '0');
  }
}
