package dev.firn.schema;

import static java.util.stream.Collectors.joining;

import dev.firn.schema.Tolerance.OnSchemaChange;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;

/** Says why a value does not fit its column, and what would let it in. */
record MisfitAdvice(String column, Type type, Target target) {
  private static final Setting WIDEN = Setting.of("on_schema_change", "widen");
  private static final Setting EVOLVE = Setting.of("on_schema_change", "evolve");
  private static final Setting RESCUE = Setting.of("on_error", "rescue");

  static Fault shutOut(String column, long line) {
    return new Fault(
        line,
        column,
        "The file has values in the new column %s, and on_schema_change is hold. Add the column under types, leave it out with drop_columns, or set %s."
            .formatted(column, EVOLVE.yaml()),
        List.of(EVOLVE));
  }

  Fault explain(Literal value, long line) {
    Fault advice = advise(value);
    return new Fault(
        line,
        column,
        "%s does not fit column %s (%s). %s"
            .formatted(Fault.quote(value.written()), column, TypeNames.of(type), advice.reason()),
        advice.settings());
  }

  private Fault advise(Literal value) {
    if (value.kind() == Kind.UNCLEAR) {
      return settle(value);
    }
    ValueRules rules = target.rules();
    boolean given = rules.types().containsKey(column);
    Literal plain = new Literal().scan(value.trimmed());
    if (plain.kind().isMoment()
        && !fits(plain)
        && rules.timezone() == null
        && (type.typeId() == Type.TypeID.TIMESTAMP
            || (type.typeId() == Type.TypeID.DATE
                && plain.kind() == Kind.ZONED_TIMESTAMP
                && !given))) {
      return Fault.of(
              "One has a time zone and the other has none: name the zone of times that lack one, as in timezone: UTC.")
          .clearedBy(Setting.of("timezone", "UTC"));
    }
    if (plain.kind() == Kind.TEXT
        && !type.isNestedType()
        && Fault.quote(value.written()).length() == value.written().length() + 2
        && !fits(plain)) {

      return nullOrText(value.written());
    }
    Optional<Fault> frozen = target.whyFrozen(column);
    if (frozen.isPresent()) {
      return frozen.get();
    }
    if (given) {
      return Fault.of(
              "Mend the file, set %s, or give %s a wider type with firn retype and under types."
                  .formatted(RESCUE.yaml(), column))
          .clearedBy(RESCUE);
    }
    if (fits(plain) && type.isPrimitiveType()) {
      Setting convert = Setting.quoting(List.of("types", column), TypeNames.of(type));
      return Fault.of(
              "To convert such values, set %s; to keep them as they are written, set %s, which makes the column a string."
                  .formatted(convert.yaml(), WIDEN.yaml()))
          .clearedBy(convert, WIDEN);
    }
    return allowChange(plain);
  }

  /** What has a digit, as $5 has, is more likely a value than a mark for none. */
  private Fault nullOrText(String written) {
    ValueRules rules = target.rules();
    Setting asNull = rules.nullValues().with("null_values", column, written);
    String advice =
        "Mend the file or, if this stands for no value, set %s.".formatted(asNull.yaml());
    boolean mayWiden =
        !rules.types().containsKey(column)
            && rules.tolerance().onSchemaChange() != OnSchemaChange.WIDEN;
    return mayWiden && written.chars().anyMatch(Character::isDigit)
        ? Fault.of(
                "%s To keep it, set %s, which makes the column a string."
                    .formatted(advice, WIDEN.yaml()))
            .clearedBy(asNull, WIDEN)
        : Fault.of(advice).clearedBy(asNull);
  }

  private Fault allowChange(Literal value) {
    OnSchemaChange policy = target.rules().tolerance().onSchemaChange();
    if (policy == OnSchemaChange.WIDEN
        || type.typeId() == Type.TypeID.STRING
        || type.typeId() == Type.TypeID.VARIANT) {
      return Fault.of("Mend the file, or set %s.".formatted(RESCUE.yaml())).clearedBy(RESCUE);
    }
    if (policy == OnSchemaChange.HOLD
        && (type.isNestedType() || Widening.isNumberOrTimeFor(type, value.kind(), true))) {
      return Fault.of(
              "on_schema_change is hold. Change the column with firn retype, or set %s."
                  .formatted(EVOLVE.yaml()))
          .clearedBy(EVOLVE);
    }
    return Fault.of(
            "Mend the file, or set %s, which makes the column a string.".formatted(WIDEN.yaml()))
        .clearedBy(WIDEN);
  }

  private Fault settle(Literal value) {
    Doubt.Topic topic = value.doubt().topic();
    Setting[] choices =
        switch (topic) {
          case DATE_ORDER -> new Setting[] {Habit.DAY_FIRST.setting(), Habit.MONTH_FIRST.setting()};
          case DECIMAL_MARK ->
              new Setting[] {Habit.DECIMAL_POINT.setting(), Habit.DECIMAL_COMMA.setting()};
          case CENTURY ->
              LocalDates.shortYearPatterns(value.trimmed()).stream()
                  .map(
                      pattern ->
                          target
                              .rules()
                              .notation()
                              .dateFormats()
                              .with("date_format", column, pattern))
                  .toArray(Setting[]::new);
          case MIXED_ORDER, MIXED_MARK -> new Setting[0];
        };
    return Fault.of(
            "It %s. %s"
                .formatted(
                    topic.cause(),
                    choices.length == 0
                        ? "Mend the file, or %s.".formatted(topic.key())
                        : Stream.of(choices)
                            .map(Setting::yaml)
                            .collect(joining(" or ", "Set ", "."))))
        .clearedBy(choices);
  }

  private boolean fits(Literal literal) {
    try {
      new TextConverter(type, true, null).convert(literal);
      return true;
    } catch (Misfit stillNot) {
      return false;
    }
  }
}
