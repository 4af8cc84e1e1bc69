package dev.firn.schema.infer;

import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.ColumnContext.Proof;
import dev.firn.schema.names.Header;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.rules.Convention;
import dev.firn.schema.rules.FormatSettings;
import dev.firn.schema.value.Ambiguity;
import dev.firn.schema.value.DatePattern;
import dev.firn.schema.value.DelimiterKind;
import dev.firn.schema.value.LocalDates;
import dev.firn.schema.value.LocalNumbers;
import dev.firn.schema.value.ScannedValue;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.ValueKind;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads the dates and numbers of one column of one file that are in local formats, such as
 * "04/05/2026" or "1,234". It converts each such {@link ScannedValue} to its standard form (an ISO
 * date, or a number such as 1234.5), or marks the value as ambiguous.
 *
 * <p>The date order and the decimal mark are called <em>conventions</em>, and a value that can be
 * read only one way <em>proves</em> a convention. Each convention is decided once for the column
 * and file, by the first of the following that applies:
 *
 * <ol>
 *   <li>a job setting;
 *   <li>the column's first value that can be read only one way, wherever it is in the file;
 *   <li>for the decimal mark only, the file's other columns;
 *   <li>the conventions that earlier files have proved.
 * </ol>
 *
 * <p>Two defaults can apply without proof: the day comes first in a date with dots, and the point
 * in a number such as 1.234 is a decimal point.
 */
final class LocalFormatResolver {
  private final Header header;
  private final String column;
  private final ColumnContext context;
  private final TargetSchema target;

  /** The conventions that earlier files have proved for this column. */
  private final Set<Convention> remembered;

  private final ColumnProfile profile;
  private final List<DatePattern> datePatterns;
  private final Convention dottedOrder;
  private final boolean hasDatePatterns;
  private final boolean datesStated;
  private final boolean dottedOrderStated;
  private final boolean markStated;
  private final boolean isNumberColumn;
  private final boolean mayHoldNumbers;
  private final boolean mayHoldDates;
  private final boolean isNewColumn;
  private final Set<String> notes = new LinkedHashSet<>();

  /** The column's date order in this file; null while undecided. */
  private @Nullable Convention order;

  /** The column's decimal mark in this file; null while undecided. */
  private @Nullable Convention mark;

  private boolean markSearched;

  /** Whether this file, or this column in any other file, has a decimal comma. */
  private boolean commaSeen;

  private boolean dayFirstAssumed;
  private boolean pointAssumed;

  /**
   * Creates a resolver for one column.
   *
   * @param type the column's type; null for a new column
   * @param profile receives the conventions that the values prove
   */
  LocalFormatResolver(
      Header header,
      String column,
      @Nullable Type type,
      TargetSchema target,
      ColumnContext context,
      ColumnProfile profile) {
    FormatSettings settings = target.rules().formats();
    this.header = header;
    this.column = column;
    this.context = context;
    this.target = target;
    this.remembered = target.conventions().of(column);
    this.commaSeen = remembered.contains(Convention.DECIMAL_COMMA);
    this.profile = profile;
    this.datePatterns = settings.dateFormats().of(column).stream().map(DatePattern::of).toList();
    // A date_format pattern also states the order for the dates that match no pattern.
    Set<Convention> stated =
        datePatterns.stream()
            .flatMap(format -> format.order().stream())
            .collect(Collectors.toSet());
    this.order =
        settings.dateOrder() != null
            ? settings.dateOrder()
            : Convention.DAY_FIRST.decideFrom(stated);
    this.mark = settings.decimalMark();
    this.dottedOrder =
        Objects.requireNonNullElse(
            settings.dateOrder(),
            datePatterns.stream().anyMatch(DatePattern::isDottedMonthFirst)
                ? Convention.MONTH_FIRST
                : Convention.DAY_FIRST);
    this.hasDatePatterns = !datePatterns.isEmpty();
    this.datesStated = order != null || hasDatePatterns;
    this.dottedOrderStated = order == dottedOrder;
    this.markStated = mark != null;
    this.isNewColumn = type == null;
    this.isNumberColumn = type != null && TypeMerging.isNumber(type);
    this.mayHoldNumbers = type == null ? target.rules().inferTypes() : isNumberColumn;
    this.mayHoldDates = type == null ? target.rules().inferTypes() : TypeMerging.isDateTime(type);
  }

  /** Resolves untyped text, such as a CSV field. Changes and returns the given instance. */
  ScannedValue text(ScannedValue scanned) {
    ValueKind kind = scanned.kind();
    if (mayHoldDates && readByPattern(scanned)) {
      profile.countDigitsAsDate(kind.isNumber());
    } else if (kind == ValueKind.TEXT) {
      if (!mayHoldDates || !readDate(scanned)) {
        readNumber(scanned);
      }
    } else if (mark != Convention.DECIMAL_POINT
        && (kind == ValueKind.FRACTION || kind == ValueKind.LONG_FRACTION)) {
      readPlainFraction(scanned);
    }
    return scanned;
  }

  /**
   * Resolves a value that its file declares to be a string. It is read as a local date only if the
   * column already has a date type, or the job states a date order or pattern.
   */
  ScannedValue string(ScannedValue scanned) {
    if (mayHoldDates
        && (datesStated || !isNewColumn)
        && !readByPattern(scanned)
        && scanned.kind() == ValueKind.TEXT) {
      readDate(scanned);
    }
    return scanned;
  }

  /**
   * Resolves a value that its file declares to be a number. A number such as 20261029 becomes a
   * date only if it matches a {@code date_format} pattern.
   */
  ScannedValue number(ScannedValue scanned) {
    if (mayHoldDates && scanned.kind() == ValueKind.WHOLE && readByPattern(scanned)) {
      profile.countDigitsAsDate(true);
    }
    return scanned;
  }

  /** Returns whether a fraction in the standard form is read as it stands from now on. */
  boolean hasDecimalPoint() {
    return mark == Convention.DECIMAL_POINT;
  }

  private boolean readByPattern(ScannedValue scanned) {
    if (!hasDatePatterns) {
      return false;
    }
    for (DatePattern format : datePatterns) {
      Optional<String> standardForm = format.read(scanned.trimmed());
      if (standardForm.isPresent()) {
        scanned.normaliseByPattern(standardForm.get());
        return true;
      }
    }
    return false;
  }

  /** Returns whether the value is a date. If so, normalises the value or marks it as ambiguous. */
  private boolean readDate(ScannedValue scanned) {
    Map<Convention, String> readings = LocalDates.readings(scanned.trimmed(), dottedOrder);
    if (readings.isEmpty()) {
      if (LocalDates.hasShortYear(scanned.trimmed())) {
        scanned.markAmbiguous(Ambiguity.of(Ambiguity.Topic.CENTURY));
      }
      return scanned.kind() == ValueKind.AMBIGUOUS;
    }
    if (isNewColumn && LocalDates.mayBeVersion(scanned.trimmed())) {
      return false;
    }
    if (Convention.readingsAgree(readings)) {
      boolean dotted = LocalDates.isDottedYearLast(scanned.trimmed());
      scanned.normalise(readings.values().iterator().next());
      if (dotted && !dottedOrderStated && dottedOrder == Convention.DAY_FIRST) {
        checkDayFirst(LocalDate.ofEpochDay(scanned.dateTime().day()));
      }
    } else {
      if (order == null) {
        order = readings.size() == 1 ? prove(readings) : findOrder();
      }
      apply(scanned, order, readings, Ambiguity.Topic.DATE_ORDER, Ambiguity.Topic.MIXED_ORDER);
    }
    return true;
  }

  /**
   * Checks a date such as "04.05.2026", which is assumed to have the day first. Only a day above 12
   * proves that assumption.
   */
  private void checkDayFirst(LocalDate date) {
    if (date.getDayOfMonth() > 12) {
      profile.addProved(Convention.DOTTED_DAY_FIRST);
    } else {
      dayFirstAssumed |= date.getDayOfMonth() != date.getMonthValue();
    }
  }

  private void readNumber(ScannedValue scanned) {
    Map<Convention, String> readings =
        mayHoldNumbers ? LocalNumbers.readings(scanned.trimmed()) : Map.of();
    if (readings.isEmpty()) {
      return;
    }
    if (isNumberColumn && Convention.readingsAgree(readings)) {
      scanned.normalise(readings.values().iterator().next());
      return;
    }
    if (isNewColumn && !markStated && LocalNumbers.isGroupedLikeCode(scanned.trimmed())) {
      scanned.markGroupedLikeCode();
    }
    if (mark == null) {
      boolean proves =
          isNumberColumn
              ? readings.size() == 1
              : LocalNumbers.provesMark(scanned.trimmed(), readings, context.delimiter());
      mark = proves ? prove(readings) : findMark();
    }
    apply(scanned, mark, readings, Ambiguity.Topic.DECIMAL_MARK, Ambiguity.Topic.MIXED_MARK);
  }

  /** Reads 1.234 as a fraction, unless semicolons or a decimal comma suggest that it means 1234. */
  private void readPlainFraction(ScannedValue scanned) {
    String text = scanned.trimmed();
    if (!mayHoldNumbers || text.indexOf('.') < 0) {
      return;
    }
    boolean couldBeGrouped = LocalNumbers.mayBeGrouped(scanned);
    boolean ambiguous =
        couldBeGrouped
            && Convention.DECIMAL_POINT.decideFrom(remembered) == Convention.DECIMAL_COMMA;
    if (mark == null && !context.delimiter().suitsDecimalComma() && !ambiguous) {
      // A point is the default in a comma-separated file, so it is not remembered for other files.
      mark = Convention.DECIMAL_POINT;
    } else if (mark == null && !couldBeGrouped) {
      mark = prove(Map.of(Convention.DECIMAL_POINT, text));
    } else if (mark == null) {
      mark = findMark();
      if (mark == null && !commaSeen && context.delimiter() != DelimiterKind.SEMICOLON) {
        pointAssumed = true;
        profile.recordAssumedPoint();
        return;
      }
      if (mark == null && context.delimiter() == DelimiterKind.COMMA) {
        notes.add(
            "column %s was read with a decimal point because this file is comma-separated, although the column has a decimal comma in other files"
                .formatted(column));
        return;
      }
    }
    if (mark != Convention.DECIMAL_POINT) {
      apply(
          scanned,
          mark,
          couldBeGrouped ? LocalNumbers.readings(text) : Map.of(),
          Ambiguity.Topic.DECIMAL_MARK,
          Ambiguity.Topic.MIXED_MARK);
    }
  }

  /** Records and returns the convention of a value that has only one reading. */
  private Convention prove(Map<Convention, String> onlyReading) {
    Convention proved = onlyReading.keySet().iterator().next();
    profile.addProved(proved);
    return proved;
  }

  /** Returns the order for an ambiguous date, or null if nothing decides the order. */
  private @Nullable Convention findOrder() {
    ColumnContext.Lookahead lookahead = lookahead();
    if (lookahead == null) {
      return null;
    }
    Convention proved = provedAhead(lookahead, Convention.DAY_FIRST);
    return proved != null ? proved : useRemembered(Convention.DAY_FIRST.decideFrom(remembered));
  }

  /** Returns the decimal mark for an ambiguous number, or null if nothing decides the mark. */
  private @Nullable Convention findMark() {
    ColumnContext.Lookahead lookahead = lookahead();
    if (lookahead == null || markSearched) {
      return null;
    }
    markSearched = true;
    Convention proved = provedAhead(lookahead, Convention.DECIMAL_POINT);
    if (proved == null) {
      proved = provedByOtherColumns(lookahead.marks());
    }
    if (proved != null) {
      return proved;
    }
    Convention common = target.conventions().commonDecimalMark(this::holdsNumbers);
    Convention earlier =
        Convention.DECIMAL_POINT.decideFrom(target.conventions().of(column, common));
    // A comma-separated file probably comes from a different system than files with decimal commas.
    return earlier == Convention.DECIMAL_COMMA && context.delimiter() == DelimiterKind.COMMA
        ? null
        : useRemembered(earlier);
  }

  private boolean holdsNumbers(String name) {
    return target.column(name).filter(field -> TypeMerging.isNumber(field.type())).isPresent();
  }

  /**
   * Returns the means of reading the file a second time, if there is one. Returns null for a new
   * column that already has text, because that column will be a string and is not worth a second
   * read of the file.
   */
  private ColumnContext.@Nullable Lookahead lookahead() {
    return isNewColumn && profile.hasText() ? null : context.lookahead();
  }

  private @Nullable Convention provedAhead(ColumnContext.Lookahead lookahead, Convention either) {
    Proof proof = lookahead.proof(header, either);
    if (proof == null) {
      profile.recordMissingProof();
      return null;
    }
    if (proof.worthRemembering()) {
      profile.addProved(proof.convention());
    }
    return proof.convention();
  }

  private @Nullable Convention provedByOtherColumns(Map<String, Set<Convention>> byColumn) {
    Set<Convention> marks =
        byColumn.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    commaSeen |= marks.contains(Convention.DECIMAL_COMMA);
    Convention proved = Convention.DECIMAL_POINT.decideFrom(marks);
    if (proved == null) {
      return null;
    }
    if (context.delimiter() == DelimiterKind.COMMA) {
      return proved == Convention.DECIMAL_POINT ? proved : null;
    }
    // Some files mix marks, such as points in coordinates and commas in prices. If earlier files
    // had the same mix, the other columns say nothing about this column.
    if (proved.decideFrom(remembered) == proved.opposite()
        && byColumn.keySet().stream()
            .allMatch(other -> proved.decideFrom(target.conventions().of(other)) == proved)) {
      return null;
    }
    if (remembered.contains(proved.opposite())) {
      notes.add(
          "column %s was read with %s to match the file's other columns, although the column has the other decimal mark in other files"
              .formatted(column, proved.setting().yaml()));
    }
    profile.addProved(proved);
    return proved;
  }

  private @Nullable Convention useRemembered(@Nullable Convention earlier) {
    if (earlier != null) {
      notes.add(
          "column %s was read with %s, based on the stream's other files"
              .formatted(column, earlier.setting().yaml()));
    }
    return earlier;
  }

  /**
   * Normalises the value by the convention. If the convention is null, marks the value as ambiguous
   * with the topic {@code undecided}. If the value is invalid under the convention, marks it with
   * the topic {@code mixed}.
   */
  private static void apply(
      ScannedValue scanned,
      @Nullable Convention convention,
      Map<Convention, String> readings,
      Ambiguity.Topic undecided,
      Ambiguity.Topic mixed) {
    String standardForm = convention == null ? null : readings.get(convention);
    if (standardForm != null) {
      scanned.normalise(standardForm);
    } else {
      scanned.markAmbiguous(
          convention == null ? new Ambiguity(undecided, readings) : Ambiguity.of(mixed));
    }
  }

  /**
   * Returns this column's date order if {@code either} is a date order, and otherwise the column's
   * decimal mark. Returns null while that convention is undecided.
   */
  @Nullable Proof proof(Convention either) {
    Convention convention =
        either == Convention.DAY_FIRST || either == Convention.MONTH_FIRST ? order : mark;
    return convention == null ? null : new Proof(convention, profile.proved().contains(convention));
  }

  Set<Convention> conventions() {
    return Stream.of(order, mark).filter(Objects::nonNull).collect(Collectors.toUnmodifiableSet());
  }

  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    // A new column gets no such notes, because it may still become a string.
    if (!isNewColumn && dayFirstAssumed && !isDayFirstProved()) {
      all.add(
          "column %s was read with the day first, as is usual for dates with dots, although no value proves that order; set date_order to be sure"
              .formatted(column));
    }
    if (!isNewColumn && pointAssumed) {
      all.add(
          "column %s was read with a decimal point, although no value proves that mark; set decimal_mark to be sure"
              .formatted(column));
    }
    return all;
  }

  private boolean isDayFirstProved() {
    return Stream.of(Convention.DAY_FIRST, Convention.DOTTED_DAY_FIRST)
        .anyMatch(
            convention -> remembered.contains(convention) || profile.proved().contains(convention));
  }
}
