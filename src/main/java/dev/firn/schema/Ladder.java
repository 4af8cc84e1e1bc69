package dev.firn.schema;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;

/** The types that hold a set of values, given their kinds and the most digits that a number has. */
record Ladder(Set<Kind> kinds, int integerDigits, int scale, boolean hasTimezone) {
  private static final Set<Kind> LONGS = EnumSet.of(Kind.WHOLE, Kind.BIG_WHOLE);
  private static final Set<Kind> DOUBLES = EnumSet.of(Kind.WHOLE, Kind.FRACTION, Kind.NOT_FINITE);

  /** The narrowest. */
  Type type() {
    if (kinds.isEmpty()) {
      return Types.StringType.get();
    }
    if (kinds.equals(Set.of(Kind.BOOLEAN))) {
      return Types.BooleanType.get();
    }
    if (fitsLong()) {
      return Types.LongType.get();
    }
    if (fitsDouble() && kinds.contains(Kind.FRACTION)) {
      return Types.DoubleType.get();
    }
    if (fitsDecimal(scale)) {
      return DecimalType.of(StoredTypes.MAX_PRECISION, scale);
    }
    if (kinds.equals(Set.of(Kind.DATE))) {
      return Types.DateType.get();
    }
    return timestamp().orElse(Types.StringType.get());
  }

  boolean fitsLong() {
    return LONGS.containsAll(kinds);
  }

  boolean fitsDouble() {
    return DOUBLES.containsAll(kinds);
  }

  boolean fitsDecimal(int withScale) {
    return kinds.stream().allMatch(Kind::isNumber)
        && integerDigits + withScale <= StoredTypes.MAX_PRECISION;
  }

  Optional<Type> timestamp() {
    if (!kinds.stream().allMatch(Kind::isMoment)) {
      return Optional.empty();
    }
    if (hasTimezone || kinds.equals(Set.of(Kind.ZONED_TIMESTAMP))) {
      return Optional.of(TimestampType.withZone());
    }
    return kinds.contains(Kind.ZONED_TIMESTAMP)
        ? Optional.empty()
        : Optional.of(TimestampType.withoutZone());
  }

  Ladder with(Kind kind) {
    Set<Kind> more = EnumSet.of(kind);
    more.addAll(kinds);
    return new Ladder(more, integerDigits, scale, hasTimezone);
  }

  Ladder without(Predicate<Kind> unwanted) {
    return new Ladder(
        kinds.stream().filter(unwanted.negate()).collect(Collectors.toSet()),
        integerDigits,
        scale,
        hasTimezone);
  }
}
