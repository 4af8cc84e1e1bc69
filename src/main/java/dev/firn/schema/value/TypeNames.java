package dev.firn.schema.value;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Parses and prints the names of types, as they appear in job files and messages. */
public final class TypeNames {

  /** The types that {@link #parse} accepts, listed for a message. */
  public static final String CHOICES =
      "boolean, int, long, float, double, decimal(p,s), date, timestamp, timestamptz, string, variant, struct<name: type, ...>, list<type> or map<type, type>";

  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,2})(?:,(\\d{1,2}))?\\)");

  private static final Pattern NESTED = Pattern.compile("(?is)(struct|list|array|map)\\s*<(.*)>");

  /** Matches a name, which may be in backticks, and then a colon or a space before the type. */
  private static final Pattern FIELD =
      Pattern.compile("(?s)(?:`((?:[^`]++|``)++)`|([^\\s:`<>(),]++))\\s*+:?(.+)");

  private static final Pattern NEEDS_BACKTICKS = Pattern.compile("[\\s\\p{Z}:`<>(),]");
  private static final int MAX_DEPTH = 100;

  private TypeNames() {}

  /**
   * Returns the type with this name, ignoring letter case and spaces, or empty if there is no such
   * type.
   */
  public static Optional<Type> parse(String text) {
    return text.contains("<") ? nested(text, 0) : primitive(text);
  }

  private static Optional<Type> nested(String text, int depth) {
    Matcher match = NESTED.matcher(text.strip());
    if (!match.matches()) {
      // Binary is accepted inside a type so that any type that firn infers can be written.
      return text.strip().equalsIgnoreCase("binary")
          ? Optional.of(Types.BinaryType.get())
          : primitive(text).filter(type -> type.typeId() != Type.TypeID.VARIANT);
    }
    if (depth == MAX_DEPTH) {
      return Optional.empty();
    }
    List<String> parts = split(match.group(2));
    String kind = match.group(1).toLowerCase(Locale.ROOT);
    if (kind.equals("struct")) {
      return struct(parts, depth);
    }
    List<Type> types = parts.stream().flatMap(part -> nested(part, depth + 1).stream()).toList();
    if (types.size() < parts.size() || types.size() != (kind.equals("map") ? 2 : 1)) {
      return Optional.empty();
    }
    if (types.size() == 1) {
      return Optional.of(TypeMerging.list(types.get(0)));
    }
    return types.get(0).isNestedType()
        ? Optional.empty()
        : Optional.of(TypeMerging.map(types.get(0), types.get(1)));
  }

  private static Optional<Type> struct(List<String> fields, int depth) {
    List<String> names = new ArrayList<>();
    List<Type> types = new ArrayList<>();
    for (String field : fields) {
      Matcher match = FIELD.matcher(field.strip());
      Optional<Type> type = match.matches() ? nested(match.group(3), depth + 1) : Optional.empty();
      if (type.isEmpty()) {
        return Optional.empty();
      }
      names.add(match.group(1) == null ? match.group(2) : match.group(1).replace("``", "`"));
      types.add(type.get());
    }
    // A name that would have to be changed, such as a repeated one, is a mistake.
    Types.StructType struct = TypeMerging.struct(names, types);
    return struct.fields().stream().map(Types.NestedField::name).toList().equals(names)
        ? Optional.of(struct)
        : Optional.empty();
  }

  /** Splits a text at the commas that are outside brackets and backticks. */
  private static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted ^= c == '`';
      if (!quoted && c == ',' && depth == 0) {
        parts.add(text.substring(start, i));
        start = i + 1;
      } else if (!quoted) {
        depth += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
      }
    }
    parts.add(text.substring(start));
    return parts;
  }

  private static Optional<Type> primitive(String text) {
    String name = StringUtils.deleteWhitespace(text).toLowerCase(Locale.ROOT);
    return Optional.ofNullable(
        switch (name) {
          case "boolean" -> Types.BooleanType.get();
          case "int", "integer" -> Types.IntegerType.get();
          case "long", "bigint" -> Types.LongType.get();
          case "float" -> Types.FloatType.get();
          case "double" -> Types.DoubleType.get();
          case "date" -> Types.DateType.get();
          case "timestamp" -> TimestampType.withoutZone();
          case "timestamptz" -> TimestampType.withZone();
          case "string" -> Types.StringType.get();
          case "variant" -> Types.VariantType.get();
          default -> decimal(name);
        });
  }

  private static @Nullable Type decimal(String name) {
    Matcher match = DECIMAL.matcher(name);
    if (!match.matches()) {
      return null;
    }
    int precision = Integer.parseInt(match.group(1));
    int scale = match.group(2) == null ? 0 : Integer.parseInt(match.group(2));
    boolean valid = precision >= 1 && precision <= TypeMerging.MAX_PRECISION && scale <= precision;
    return valid ? DecimalType.of(precision, scale) : null;
  }

  /**
   * Returns whether two types are equal, ignoring field ids and ignoring the difference between
   * required and optional fields.
   */
  public static boolean same(Type one, Type other) {
    return of(one).equals(of(other));
  }

  /** Returns whether two types are the same but for the order and letter case of their fields. */
  public static boolean sameInAnyOrder(Type one, Type other) {
    if (!one.isNestedType() || one.typeId() != other.typeId()) {
      return same(one, other);
    }
    List<Types.NestedField> own = one.asNestedType().fields();
    List<Types.NestedField> others = other.asNestedType().fields();
    int[] positions = TypeMerging.positions(Types.StructType.of(own), Types.StructType.of(others));
    return own.size() == others.size()
        && IntStream.range(0, own.size())
            .allMatch(
                i ->
                    positions[i] >= 0
                        && sameInAnyOrder(own.get(i).type(), others.get(positions[i]).type()));
  }

  private static String quote(String name) {
    return NEEDS_BACKTICKS.matcher(name).find() ? "`" + name.replace("`", "``") + "`" : name;
  }

  /**
   * Returns a type's name. The name has no field ids, so types of the same shape have equal names.
   */
  public static String of(Type type) {
    return switch (type.typeId()) {
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(field -> quote(field.name()) + ": " + of(field.type()))
              .collect(joining(", ", "struct<", ">"));
      case LIST -> "list<" + of(type.asListType().elementType()) + ">";
      case MAP ->
          "map<" + of(type.asMapType().keyType()) + ", " + of(type.asMapType().valueType()) + ">";
      default -> type.toString().replace(" ", "");
    };
  }
}
