package dev.firn.schema;

import dev.firn.schema.Origin.Delimiter;
import dev.firn.schema.Origin.Proof;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads the dates and numbers of one column of one file in their local spellings.
 *
 * <p>A setting settles a habit; else the first value of the file that proves one, wherever it is;
 * else what the column's earlier files have shown. Once settled, it holds for the whole file.
 */
final class LocalSpelling {
  private static final Pattern COULD_BE_GROUPED = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

  private final Header header;
  private final String column;
  private final Origin origin;
  private final Set<Habit> remembered;
  private final Profile profile;
  private final List<DatePattern> formats;
  private final Habit dottedOrder;
  private final boolean hasFormats;
  private final boolean datesStated;
  private final boolean numeric;
  private final boolean takesNumbers;
  private final boolean takesDates;
  private final boolean isNew;
  private final Set<String> notes = new LinkedHashSet<>();
  private @Nullable Habit order;
  private @Nullable Habit mark;

  /** The type is null for a column that has none yet. What is proved goes into the profile. */
  LocalSpelling(
      Header header,
      String column,
      @Nullable Type type,
      Target target,
      Origin origin,
      Profile profile) {
    Notation notation = target.rules().notation();
    this.header = header;
    this.column = column;
    this.origin = origin;
    this.remembered = target.habits().of(column);
    this.profile = profile;
    this.formats = notation.dateFormats().of(column).stream().map(DatePattern::of).toList();
    // Patterns state an order too: a date that follows none must not be read the other way round.
    Set<Habit> stated =
        formats.stream().flatMap(format -> format.order().stream()).collect(Collectors.toSet());
    this.order =
        notation.dateOrder() != null ? notation.dateOrder() : Habit.DAY_FIRST.settledBy(stated);
    this.mark = notation.decimalMark();
    this.dottedOrder =
        Objects.requireNonNullElse(
            notation.dateOrder(),
            formats.stream().anyMatch(DatePattern::isDottedMonthFirst)
                ? Habit.MONTH_FIRST
                : Habit.DAY_FIRST);
    this.hasFormats = !formats.isEmpty();
    this.datesStated = order != null || hasFormats;
    this.isNew = type == null;
    this.numeric = type != null && Widening.isNumber(type);
    this.takesNumbers = type == null ? target.rules().inferTypes() : numeric;
    this.takesDates = type == null ? target.rules().inferTypes() : Widening.isMoment(type);
  }

  /** For text that has no type of its own. */
  Literal text(Literal literal) {
    Kind kind = literal.kind();
    if (takesDates && readByFormat(literal)) {
      profile.countDigitsAsDate(kind.isNumber());
    } else if (kind == Kind.TEXT) {
      if (!takesDates || !readDate(literal)) {
        readNumber(literal);
      }
    } else if (mark != Habit.DECIMAL_POINT
        && (kind == Kind.FRACTION || kind == Kind.LONG_FRACTION)) {
      readPlainFraction(literal);
    }
    return literal;
  }

  /**
   * For what its file calls a string. It becomes a date only where the table or the job says so.
   */
  Literal string(Literal literal) {
    if (takesDates
        && (datesStated || !isNew)
        && !readByFormat(literal)
        && literal.kind() == Kind.TEXT) {
      readDate(literal);
    }
    return literal;
  }

  /** For a number of the file's own, such as 20261029, which only a pattern makes a date. */
  Literal number(Literal literal) {
    if (takesDates && literal.kind() == Kind.WHOLE && readByFormat(literal)) {
      profile.countDigitsAsDate(true);
    }
    return literal;
  }

  private boolean readByFormat(Literal literal) {
    if (!hasFormats) {
      return false;
    }
    for (DatePattern format : formats) {
      Optional<String> plain = format.read(literal.trimmed());
      if (plain.isPresent()) {
        literal.respell(plain.get());
        return true;
      }
    }
    return false;
  }

  private boolean readDate(Literal literal) {
    Map<Habit, String> readings = LocalDates.readings(literal.trimmed(), dottedOrder);
    if (readings.isEmpty()) {
      if (LocalDates.hasShortYear(literal.trimmed())) {
        literal.markUnclear(Doubt.of(Doubt.Topic.CENTURY));
      }
      return literal.kind() == Kind.UNCLEAR;
    }
    if (isAlike(readings)) {
      literal.respell(readings.values().iterator().next());
    } else {
      if (order == null) {
        order = readings.size() == 1 ? prove(readings) : find(Habit.DAY_FIRST);
      }
      apply(literal, order, readings, Doubt.Topic.DATE_ORDER, Doubt.Topic.MIXED_ORDER);
    }
    return true;
  }

  private void readNumber(Literal literal) {
    Map<Habit, String> readings =
        takesNumbers ? LocalNumbers.readings(literal.trimmed()) : Map.of();
    if (readings.isEmpty()) {
      return;
    }
    if (numeric && isAlike(readings)) {
      literal.respell(readings.values().iterator().next());
      return;
    }
    if (mark == null) {
      mark = isProof(literal.trimmed(), readings) ? prove(readings) : find(Habit.DECIMAL_POINT);
    }
    apply(literal, mark, readings, Doubt.Topic.DECIMAL_MARK, Doubt.Topic.MIXED_MARK);
  }

  /** In a new column, 10.200.100.250 may be an address, 1,23,456 a list and "12,5" a pair. */
  private boolean isProof(String text, Map<Habit, String> readings) {
    if (readings.size() != 1 || numeric) {
      return readings.size() == 1;
    }
    return readings.containsKey(Habit.DECIMAL_POINT)
        ? text.contains(".") || text.indexOf(',', text.indexOf(',') + 1) == text.indexOf(',') + 4
        : text.contains(",") && origin.delimiter() == Delimiter.OTHER;
  }

  /** 1.234 is a fraction, unless the column has a decimal comma. */
  private void readPlainFraction(Literal literal) {
    String text = literal.trimmed();
    if (!takesNumbers || text.indexOf('.') < 0) {
      return;
    }
    boolean couldBeGrouped =
        literal.numeral().scale() == 3 && COULD_BE_GROUPED.matcher(text).matches();
    boolean doubtful =
        couldBeGrouped && Habit.DECIMAL_POINT.settledBy(remembered) == Habit.DECIMAL_COMMA;
    if (mark == null && origin.delimiter() != Delimiter.OTHER && !doubtful) {
      // This is the usual spelling, so it says nothing of the habits of the column's other files.
      mark = Habit.DECIMAL_POINT;
    } else if (mark == null && !couldBeGrouped) {
      mark = prove(Map.of(Habit.DECIMAL_POINT, text));
    } else if (mark == null) {
      mark = find(Habit.DECIMAL_POINT);
      if (mark == null && !remembered.contains(Habit.DECIMAL_COMMA)) {
        profile.assumePoint();
        return;
      }
      if (mark == null && origin.delimiter() == Delimiter.COMMA) {
        notes.add(
            "column %s was read with a decimal point between commas, though its other files have a decimal comma"
                .formatted(column));
        return;
      }
    }
    if (mark != Habit.DECIMAL_POINT) {
      apply(
          literal,
          mark,
          couldBeGrouped ? LocalNumbers.readings(text) : Map.of(),
          Doubt.Topic.DECIMAL_MARK,
          Doubt.Topic.MIXED_MARK);
    }
  }

  private static boolean isAlike(Map<Habit, String> readings) {
    return readings.size() == 2 && Set.copyOf(readings.values()).size() == 1;
  }

  private Habit prove(Map<Habit, String> onlyReading) {
    Habit proved = onlyReading.keySet().iterator().next();
    profile.show(proved);
    return proved;
  }

  /** For a value that cannot tell. */
  private @Nullable Habit find(Habit either) {
    Origin.Ahead ahead = origin.ahead();
    // A new column that has text is a string anyway, and not worth a second read.
    if (ahead == null || (isNew && profile.hasText())) {
      return null;
    }
    Proof proof = ahead.proof(header, either);
    if (proof != null) {
      if (proof.worthRemembering()) {
        profile.show(proof.habit());
      }
      return proof.habit();
    }
    profile.lackProof();
    Habit earlier = either.settledBy(remembered);
    if (earlier == Habit.DECIMAL_COMMA && origin.delimiter() == Delimiter.COMMA) {
      return null; // Such a file most likely comes from elsewhere than those did.
    }
    if (earlier != null) {
      notes.add(
          "column %s was read with %s, as its other files have shown"
              .formatted(column, earlier.setting().yaml()));
    }
    return earlier;
  }

  private static void apply(
      Literal literal,
      @Nullable Habit habit,
      Map<Habit, String> readings,
      Doubt.Topic open,
      Doubt.Topic mixed) {
    String plain = habit == null ? null : readings.get(habit);
    if (plain != null) {
      literal.respell(plain);
    } else {
      literal.markUnclear(habit == null ? new Doubt(open, readings) : Doubt.of(mixed));
    }
  }

  /** This habit or its opposite, once one holds for the file. */
  @Nullable Proof settled(Habit either) {
    Habit habit = either == Habit.DAY_FIRST || either == Habit.MONTH_FIRST ? order : mark;
    return habit == null ? null : new Proof(habit, profile.shown().contains(habit));
  }

  Set<Habit> settled() {
    return Stream.of(order, mark).filter(Objects::nonNull).collect(Collectors.toUnmodifiableSet());
  }

  Set<String> notes() {
    return notes;
  }
}
