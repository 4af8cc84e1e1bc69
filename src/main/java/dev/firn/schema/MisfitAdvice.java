package dev.firn.schema;

import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import tools.jackson.jr.ob.JSON;

/** Says why a value does not fit its column, and what would let it in. */
final class MisfitAdvice {
  private MisfitAdvice() {}

  static String explain(String value, String column, Type type, ValueRules rules) {
    return "%s does not fit column %s (%s). %s"
        .formatted(Fault.quote(value), column, TypeNames.of(type), fix(value, column, type, rules));
  }

  private static String fix(String value, String column, Type type, ValueRules rules) {
    Literal literal = new Literal().scan(value);
    if (literal.kind().isMoment()
        && type.typeId() == Type.TypeID.TIMESTAMP
        && !fits(literal, type)) {
      return "One has a time zone and the other has none: name the zone of times that lack one, as in timezone: UTC.";
    }
    if (!rules.types().containsKey(column) && fits(literal, type)) {
      return "To convert such values, set types: {%s: \"%s\"}."
          .formatted(column, TypeNames.of(type));
    }
    if (literal.kind() == Kind.TEXT && Fault.quote(value).length() == value.length() + 2) {
      // Pasting this must not take away the null values that the job already has.
      String list =
          JSON.std.asString(
              Stream.concat(rules.nullValuesOf(column).stream(), Stream.of(value)).toList());
      return "Mend the file or, if this stands for no value, set null_values: %s."
          .formatted(rules.nullValues().isEmpty() ? "{%s: %s}".formatted(column, list) : list);
    }
    return "Mend the file, or drop the table and load it again with a wider type for %s under types."
        .formatted(column);
  }

  private static boolean fits(Literal literal, Type type) {
    try {
      new TextConverter(type, true, null).convert(literal);
      return true;
    } catch (Misfit stillNot) {
      return false;
    }
  }
}
