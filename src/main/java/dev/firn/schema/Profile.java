package dev.firn.schema;

import java.io.Serializable;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;
import org.jspecify.annotations.Nullable;

/** What the values of a column have in common: enough to choose a type that holds them all. */
@SuppressWarnings("EnumOrdinal") // Counting runs for every value, and the counts are never stored.
public final class Profile implements Serializable {
  private static final Set<Kind> LONGS = EnumSet.of(Kind.WHOLE, Kind.BIG_WHOLE);
  private static final Set<Kind> DOUBLES = EnumSet.of(Kind.WHOLE, Kind.FRACTION, Kind.NOT_FINITE);
  private static final int LONG_DIGITS = 19;

  /** A value counts as a stray while at most one in this many is like it. */
  private static final int STRAY_RATIO = 20;

  /** A value that made a column text, and where it is. */
  record Stray(String quoted, String file, long line) implements Serializable {}

  private final long[] counts = new long[Kind.values().length];
  private int integerDigits;
  private int scale;
  private @Nullable Stray stray;

  /** The type that files declared, as long as their declarations agree. */
  private @Nullable Type stored;

  private boolean valuesDecide;

  void add(Literal literal, String file, long line) {
    Kind kind = literal.kind();
    counts[kind.ordinal()]++;
    valuesDecide |= kind != Kind.BLANK;
    if (kind.isNumber()) {
      widen(literal.numeral().integerDigits(), literal.numeral().scale());
    } else if (stray == null && makesText(kind)) {
      stray = new Stray(Fault.quote(literal.written()), file, line);
    }
  }

  void declare(Type type) {
    Type joined = stored == null ? type : StoredTypes.join(stored, type);
    valuesDecide |= joined == null;
    stored = joined == null ? stored : joined;
  }

  void addStored(Type type, Object value) {
    Kind kind =
        switch (type.typeId()) {
          case BOOLEAN -> Kind.BOOLEAN;
          case INTEGER, LONG -> {
            widen(LONG_DIGITS, 0);
            yield Numeral.kindOf(((Number) value).longValue());
          }
          case FLOAT, DOUBLE -> {
            widen(
                StoredTypes.MAX_PRECISION, StoredTypes.MAX_PRECISION); // No decimal is sure to fit.
            yield Kind.FRACTION;
          }
          case DECIMAL -> {
            DecimalType decimal = (DecimalType) type;
            widen(decimal.precision() - decimal.scale(), decimal.scale());
            yield Kind.LONG_FRACTION;
          }
          case DATE -> Kind.DATE;
          case TIMESTAMP ->
              ((TimestampType) type).shouldAdjustToUTC() ? Kind.ZONED_TIMESTAMP : Kind.TIMESTAMP;
          default -> Kind.TEXT;
        };
    counts[kind.ordinal()]++;
  }

  public void addAll(Profile other) {
    Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
    widen(other.integerDigits, other.scale);
    stray = stray == null ? other.stray : stray;
    valuesDecide |= other.valuesDecide;
    if (other.stored != null) {
      declare(other.stored);
    }
  }

  /** Whether there is nothing yet to make a column from. */
  boolean isEmpty() {
    return stored == null && Arrays.stream(counts).allMatch(count -> count == 0);
  }

  @Nullable Type stored() {
    return stored;
  }

  /** The narrowest type that holds every value. */
  Type type(ValueRules rules) {
    if (stored != null && !valuesDecide) {
      return StoredTypes.settle(stored);
    }
    return rules.inferTypes() ? ladder(kinds(), rules.timezone() != null) : Types.StringType.get();
  }

  /** The first of the few values without which the column would not be a string. */
  Optional<Stray> stray(ValueRules rules) {
    long strays = 0;
    long others = 0;
    Set<Kind> kinds = kinds();
    for (Kind kind : kinds) {
      strays += makesText(kind) ? counts[kind.ordinal()] : 0;
      others += makesText(kind) ? 0 : counts[kind.ordinal()];
    }
    kinds.removeIf(Profile::makesText);
    boolean few = strays == 1 || strays * STRAY_RATIO <= others;
    boolean toBlame = isString(type(rules)) && !isString(ladder(kinds, rules.timezone() != null));
    return rules.inferTypes() && few && toBlame ? Optional.ofNullable(stray) : Optional.empty();
  }

  private Type ladder(Set<Kind> kinds, boolean hasTimezone) {
    if (kinds.isEmpty()) {
      return Types.StringType.get();
    }
    if (kinds.equals(Set.of(Kind.BOOLEAN))) {
      return Types.BooleanType.get();
    }
    if (LONGS.containsAll(kinds)) {
      return Types.LongType.get();
    }
    if (DOUBLES.containsAll(kinds) && kinds.contains(Kind.FRACTION)) {
      return Types.DoubleType.get();
    }
    if (kinds.stream().allMatch(Kind::isNumber)
        && integerDigits + scale <= StoredTypes.MAX_PRECISION) {
      return DecimalType.of(StoredTypes.MAX_PRECISION, scale);
    }
    return kinds.stream().allMatch(Kind::isMoment)
        ? moment(kinds, hasTimezone)
        : Types.StringType.get();
  }

  private static Type moment(Set<Kind> kinds, boolean hasTimezone) {
    if (kinds.equals(Set.of(Kind.DATE))) {
      return Types.DateType.get();
    }
    if (hasTimezone || kinds.equals(Set.of(Kind.ZONED_TIMESTAMP))) {
      return TimestampType.withZone();
    }
    return kinds.contains(Kind.ZONED_TIMESTAMP)
        ? Types.StringType.get()
        : TimestampType.withoutZone();
  }

  private Set<Kind> kinds() {
    Set<Kind> kinds = EnumSet.allOf(Kind.class);
    kinds.removeIf(kind -> kind == Kind.BLANK || counts[kind.ordinal()] == 0);
    return kinds;
  }

  private void widen(int newIntegerDigits, int newScale) {
    integerDigits = Math.max(integerDigits, newIntegerDigits);
    scale = Math.max(scale, newScale);
  }

  private static boolean makesText(Kind kind) {
    return kind == Kind.TEXT || kind == Kind.CODE || kind == Kind.NOT_FINITE;
  }

  private static boolean isString(Type type) {
    return type.typeId() == Type.TypeID.STRING;
  }
}
