package dev.firn.format.json;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.util.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Detects JSON files whose keys are ids, as in {@code {"u1001": {...}, "u1002": {...}}}, and holds
 * them. Loading such a file would add a column for every id. Ids are recognised mainly by the fact
 * that real column names recur in other records, whereas ids do not.
 *
 * <p>While a file is read, the detector sees only the first value of each column, so it adds no
 * cost per record.
 */
final class IdKeyDetector {
  /**
   * A file is held only if its ids would add more columns than this. A smaller number of columns
   * does the table no harm.
   */
  private static final int HARMLESS_COLUMNS = 100;

  /**
   * An object's keys can count as ids only if at least this many of them each occur in only one
   * record.
   */
  private static final int MIN_KEYS = 20;

  /**
   * If more than this many of an object's keys each occur in only one record, any key that contains
   * a digit counts as an id, even in a file of a single record.
   */
  private static final int MAX_NUMBERED_FIELDS = 1000;

  /**
   * Keys count as ids, even without digits, if this many records each have keys that no other
   * record has.
   */
  private static final int MIN_RECORDS = 50;

  /**
   * Matches a key that is only a number, or that contains a long number, a UUID or an email
   * address. A long number has at least four digits after any leading zeros, so column names such
   * as col1 and col0001 do not match.
   */
  private static final Pattern ID = Pattern.compile("^\\d+$|(?<!\\d)[1-9]\\d{3}|\\p{XDigit}{8}-|@");

  private static final Pattern DIGIT = Pattern.compile("\\d");

  /** How many characters of a nested value are searched for the value's first key. */
  private static final int SHAPE_LENGTH = 100;

  private final RecordBuilder builder;
  private final ReadSettings settings;
  private final Key root = new Key(List.of(), 0, "");
  private final List<Key> keys = new ArrayList<>(List.of(root));

  /**
   * One key of the file's records, with its column, or with all the columns beneath the key if its
   * value is a flattened object.
   */
  private static final class Key {
    private final List<String> path;
    private final long firstRecord;

    /**
     * Identifies the first key inside this key's value, or is empty if the value contains no
     * object. If many keys have values that start alike, such as {@code "u1": {"age": 30}} and
     * {@code "u2": {"age": 41}}, those keys are probably ids.
     */
    private final String shape;

    private final Map<String, Key> children = new LinkedHashMap<>();
    private final List<RecordColumn> columns = new ArrayList<>(1);

    Key(List<String> path, long firstRecord, String shape) {
      this.path = path;
      this.firstRecord = firstRecord;
      this.shape = shape;
    }

    String name() {
      return path.get(path.size() - 1);
    }

    boolean isInOneRecord() {
      return columns.stream().allMatch(column -> column.lastRecord() == firstRecord);
    }
  }

  IdKeyDetector(RecordBuilder builder, ReadSettings settings) {
    this.builder = builder;
    this.settings = settings;
  }

  /**
   * Records a column that appears in the file for the first time.
   *
   * @param path the keys of the enclosing flattened objects, followed by the column's own key
   * @param nested the column's first value as JSON text if that value is an object or an array, and
   *     an empty string otherwise
   */
  void add(RecordColumn column, List<String> path, String nested) {
    String firstKey = StringUtils.substringBefore(StringUtils.left(nested, SHAPE_LENGTH), "\":");
    Key parent = root;
    for (int depth = 1; depth <= path.size(); depth++) {
      Key key = parent.children.get(path.get(depth - 1));
      if (key == null) {
        String shape =
            depth < path.size() ? path.get(depth) : firstKey.contains("{\"") ? firstKey : "";
        key = new Key(List.copyOf(path.subList(0, depth)), builder.records(), shape);
        parent.children.put(key.name(), key);
        keys.add(key);
      }
      key.columns.add(column);
      parent = key;
    }
  }

  /**
   * Holds the file if its keys look like ids and would add many columns to the table. This method
   * is called at the end of the file. The check is skipped if the job has raised {@code
   * limits.columns}, which shows that the user expects wide tables.
   */
  void requireNoIdKeys() {
    if (builder.size() <= HARMLESS_COLUMNS
        || settings.limits().columns() > ReadSettings.Limits.DEFAULT_COLUMNS) {
      return;
    }
    for (Key parent : keys) {
      List<Key> unique = uniqueKeys(parent);
      if (builder.decide(
          target -> newColumns(unique, target) > HARMLESS_COLUMNS && lookLikeIds(unique))) {
        long added = newColumns(unique, builder.target());
        throw idKeysError(parent, "The file would add %s columns".formatted(Words.number(added)));
      }
    }
  }

  /**
   * Returns a more helpful exception for a file that has exceeded {@code limits.columns}, if keys
   * that are ids may be the cause. Otherwise the result is empty.
   */
  Optional<BadFileException> explainColumnLimit() {
    String cause =
        "The file has more columns than the limit of " + Words.number(settings.limits().columns());
    return keys.stream()
        .max(Comparator.comparingInt(parent -> uniqueKeys(parent).size()))
        .filter(parent -> !uniqueKeys(parent).isEmpty())
        .map(parent -> idKeysError(parent, cause));
  }

  /**
   * Returns the keys of an object that each occur in only one record. The list is empty unless such
   * keys are numerous and are the majority of the object's keys.
   */
  private static List<Key> uniqueKeys(Key parent) {
    List<Key> unique = parent.children.values().stream().filter(Key::isInOneRecord).toList();
    return unique.size() >= MIN_KEYS && 2 * unique.size() > parent.children.size()
        ? unique
        : List.of();
  }

  /**
   * Returns whether keys that each occur in only one record are probably ids. In a file with a
   * single record, every key occurs once, so a wide record has to be distinguished from a map of
   * ids. The keys count as ids if they come from many records, or if nine in ten of them are named
   * like ids or have object values that all start with the same inner key.
   */
  private static boolean lookLikeIds(List<Key> keys) {
    long records = keys.stream().map(key -> key.firstRecord).distinct().count();
    Pattern id = records > 2 || keys.size() > MAX_NUMBERED_FIELDS ? DIGIT : ID;
    long namedLikeIds = keys.stream().filter(key -> id.matcher(key.name()).find()).count();
    long withTheSameFields =
        keys.stream()
            .filter(key -> !key.shape.isEmpty())
            .collect(groupingBy(key -> key.shape, counting()))
            .values()
            .stream()
            .reduce(0L, Math::max);
    return records >= MIN_RECORDS
        || 10 * Math.max(namedLikeIds, withTheSameFields) >= 9L * keys.size();
  }

  /** Returns how many columns these keys would add to the table. */
  private static long newColumns(List<Key> keys, TargetSchema target) {
    return keys.stream()
        .flatMap(key -> key.columns.stream())
        .filter(column -> isNew(column, target))
        .count();
  }

  private static boolean isNew(RecordColumn column, TargetSchema target) {
    return target.position(column.name()) < 0
        && target.projection().isChosen(column.name())
        && target.projection().jsonColumn() == null;
  }

  private BadFileException idKeysError(Key parent, String cause) {
    List<Key> ids = uniqueKeys(parent);
    Map<SuggestedSetting, String> suggestions = suggestions(parent);
    String advice =
        suggestions.isEmpty()
            ? "change the file so that they are inside one object, which loads as JSON text"
            : suggestions.entrySet().stream()
                .map(
                    suggestion ->
                        "set %s to %s".formatted(suggestion.getKey().yaml(), suggestion.getValue()))
                .collect(joining(", or "));
    return BadFileException.fixableBy(
        builder.line(),
        "%s, with keys such as %s and %s that each occur in only one record. If these keys are ids, %s. If they are columns, raise limits.columns."
            .formatted(
                cause,
                HoldReason.quote(ids.get(ids.size() - 2).name()),
                HoldReason.quote(ids.get(ids.size() - 1).name()),
                advice),
        suggestions.keySet().toArray(SuggestedSetting[]::new));
  }

  /**
   * Returns the settings that would load the file without losing data. Each setting maps to a
   * phrase that describes its effect.
   */
  private Map<SuggestedSetting, String> suggestions(Key parent) {
    Map<SuggestedSetting, String> suggestions = new LinkedHashMap<>();
    String configured = settings.json().recordsPath();
    // Loading a row for each key is suggested only if the record has no ordinary fields, because
    // the new rows would be separated from those fields.
    boolean onlyIds =
        keys.stream()
                .filter(key -> key.path.size() < parent.path.size())
                .allMatch(key -> key.children.size() == 1)
            && parent.children.values().stream().noneMatch(this::isOrdinaryField);
    if (onlyIds && (configured == null || !JsonRecordFinder.endsInWildcard(configured))) {
      List<String> path = new ArrayList<>(configured == null ? List.of() : List.of(configured));
      path.addAll(parent.path);
      path.add(JsonRecordFinder.WILDCARD);
      suggestions.put(JsonEnvelope.setting(String.join(".", path)), "load a row for each key");
    }
    if (!parent.path.isEmpty()) {
      suggestions.put(
          SuggestedSetting.quoting(
              List.of("types", ColumnNames.clean(String.join(".", parent.path))), "string"),
          "keep their object as JSON text");
    }
    return suggestions;
  }

  /**
   * Returns whether a key is an ordinary field rather than an id. The key must occur in the first
   * record and also in one of the last two records read. Occurring in any two records is not
   * enough, because an id can occur twice too.
   */
  private boolean isOrdinaryField(Key key) {
    return key.firstRecord == 1
        && !key.isInOneRecord()
        && key.columns.stream().anyMatch(column -> column.lastRecord() >= builder.records() - 1);
  }
}
