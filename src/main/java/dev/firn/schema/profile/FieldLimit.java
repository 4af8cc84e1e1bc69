package dev.firn.schema.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.firn.schema.nested.EmptyTypes;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.ColumnLimits;
import dev.firn.schema.value.TypeNames;
import dev.firn.util.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a column from gaining a field for every id, as it would from {@code {"u1001": 3, "u1002":
 * 5}}, and from passing the limits on fields. Such objects belong in a map.
 *
 * @param current the column's type; null if it has none yet
 */
public record FieldLimit(
    String column,
    @Nullable Type current,
    boolean inTable,
    ValueRules rules,
    ColumnLimits catalog) {
  /** Matches a key that is a number, or has a long number, a UUID or an email address in it. */
  private static final Pattern ID = Pattern.compile("^\\d+$|(?<!\\d)[1-9]\\d{3}|\\p{XDigit}{8}-|@");

  private static final Pattern DIGIT = Pattern.compile("\\d");

  /** So many new fields do a struct no harm, whatever their names. */
  private static final int HARMLESS_FIELDS = 100;

  /** Keys of any form are ids if they do not recur, and came from so many objects. */
  private static final int MIN_OBJECTS = 50;

  /** A longer type is no use to paste, and describes values that have no regular shape. */
  private static final int LONGEST_SUGGESTION = 1000;

  /** Thrown to hold a file whose nested values pass a limit. */
  public static final class ExceededException extends RuntimeException {
    private final HoldReason reason;

    public ExceededException(HoldReason reason) {
      super(reason.reason(), null, false, false);
      this.reason = reason;
    }

    public HoldReason reason() {
      return reason;
    }
  }

  /**
   * Makes maps of the widest objects until the new fields are within the limits, which also bounds
   * the profile's size. Returns how many more fields there is room for.
   */
  public int enforce(ColumnProfile profile) {
    int room =
        Math.max(0, maxFields() - (current == null ? 0 : ColumnLimits.nestedFields(current)));
    while (true) {
      Collection<NestedProfile> all = objects(profile, false).values();
      int added = all.stream().mapToInt(parts -> parts.added.size()).sum();
      if (added <= room) {
        return room - added;
      }
      makeMap(all.stream().max(Comparator.comparingInt(parts -> parts.added.size())).orElseThrow());
    }
  }

  private int maxFields() {
    return Math.min(rules.nesting().maxFields(), catalog.maxNestedFields());
  }

  /** Returns why the values cannot load, if so. The profile is then changed to have maps. */
  public Optional<HoldReason> check(ColumnProfile profile) {
    enforce(profile);
    boolean overLimit = objects(profile, true).values().stream().anyMatch(NestedProfile::isMap);
    while (rules.nesting().detectsIds()) {
      Optional<NestedProfile> ids =
          objects(profile, true).values().stream().filter(FieldLimit::hasIds).findFirst();
      if (ids.isEmpty()) {
        break;
      }
      makeMap(ids.get());
    }
    return objects(profile, true).entrySet().stream()
        .filter(object -> object.getValue().isMap())
        .findFirst()
        .map(object -> holdReason(object.getKey(), object.getValue(), profile, overLimit));
  }

  private HoldReason holdReason(
      String path, NestedProfile object, ColumnProfile profile, boolean overLimit) {
    Type withMap =
        EmptyTypes.asText(
            current == null
                ? profile.type(rules)
                : requireNonNull(profile.nestedOrNull()).addTo(current, rules, true));
    boolean isShort = TypeNames.of(withMap).length() <= LONGEST_SUGGESTION;
    Type type = isShort ? withMap : Types.StringType.get();
    SuggestedSetting setting =
        SuggestedSetting.quoting(List.of("types", column), TypeNames.of(type));
    boolean byCatalog = overLimit && catalog.maxNestedFields() <= rules.nesting().maxFields();
    String cause =
        overLimit
            ? "The objects in %s would give the column more fields than %s limit of %s, with keys such as %s."
                .formatted(
                    path,
                    byCatalog ? "the catalog's" : "the",
                    Words.number(maxFields()),
                    object.exampleKeys)
            : "The objects in %s would add more than %d fields, with keys that look like ids, such as %s."
                .formatted(path, HARMLESS_FIELDS, object.exampleKeys);
    String retype =
        !inTable
            ? ""
            : ", and run firn retype --column %s --to %s"
                .formatted(Words.shellWord(column), Words.shellWord(TypeNames.of(type)));
    return new HoldReason(
        object.first == null ? null : object.first.line(),
        column,
        "%s To load %s, set %s%s.%s"
            .formatted(
                cause,
                isShort ? "them as a map" : "the column as JSON text",
                setting.yaml(),
                retype,
                byCatalog ? "" : " If the keys are fields, raise limits.columns."),
        !inTable ? List.of(setting) : List.of());
  }

  private static void makeMap(NestedProfile object) {
    object.becomeMap(
        object.added.keySet().stream()
            .skip(Math.max(0, object.added.size() - 2))
            .map(HoldReason::quote)
            .collect(joining(" and ")));
  }

  /** Returns the nested parts by path, outermost first, or only those that are not to be text. */
  private Map<String, NestedProfile> objects(ColumnProfile profile, boolean onlyTyped) {
    Map<String, NestedProfile> found = new LinkedHashMap<>();
    collect(column, profile, onlyTyped, found);
    return found;
  }

  private static void collect(
      String path, ColumnProfile profile, boolean onlyTyped, Map<String, NestedProfile> found) {
    NestedProfile parts = profile.nestedOrNull();
    if (parts != null && !(onlyTyped && profile.isMixed())) {
      found.put(path, parts);
      parts.children(path).forEach((inner, values) -> collect(inner, values, onlyTyped, found));
    }
  }

  private static boolean hasIds(NestedProfile object) {
    List<String> keys =
        object.added.keySet().stream().filter(key -> !object.newField(key).isEmpty()).toList();
    if (keys.size() <= HARMLESS_FIELDS) {
      return false;
    }
    double most = 0.9 * keys.size();
    List<String> once =
        keys.stream().filter(key -> object.newField(key).valueCount() == 1).toList();
    long alike =
        once.stream()
            .map(key -> object.newField(key).nestedOrNull())
            .flatMap(
                inner -> inner == null ? Stream.empty() : inner.added.keySet().stream().limit(1))
            .collect(groupingBy(firstKey -> firstKey, counting()))
            .values()
            .stream()
            .reduce(0L, Math::max);
    return keys.stream().filter(ID.asPredicate()).count() >= most
        || alike >= most
        || (object.objectsWithNewKey > 2
            && once.stream().filter(DIGIT.asPredicate()).count() >= most)
        || (object.objectsWithNewKey >= MIN_OBJECTS && once.size() >= most);
  }
}
