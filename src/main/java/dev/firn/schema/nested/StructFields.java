package dev.firn.schema.nested;

import dev.firn.schema.value.TypeMerging;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Matches the keys of objects with the fields of one struct, and names new fields.
 *
 * <p>A field has its key's name, and also takes that key in any other letter case. A key that
 * cannot be a name as it stands gets a suffix, as {@code E} becomes {@code E__2} beside {@code e}.
 * The names alone thus say where each key goes, so nothing has to be remembered. Existing tables
 * have these names, so the rule must never change.
 */
public final class StructFields {
  private static final Pattern SUFFIXED = Pattern.compile("(?s)(.*)__[1-9]\\d*");
  private static final int MAX_CACHED_KEYS = 20_000;

  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byKeyBeforeSuffix = new HashMap<>();
  private final Map<String, Integer> byLowerCase = new HashMap<>();

  /** Most objects repeat the keys of an earlier one. */
  private final Map<List<String>, Match> cache = new HashMap<>();

  private int cachedKeys;

  /** Where the keys of one object go. */
  public static final class Match {
    private final int[] positions;
    private final Set<String> inSeveralCases = new HashSet<>(0);
    private boolean repeatsKey;

    private Match(int keys) {
      positions = new int[keys];
      Arrays.fill(positions, -1);
    }

    /** Returns the position of the field for the object's nth key, or -1 if there is none. */
    public int position(int key) {
      return positions[key];
    }

    /** Returns, in lower case, the keys that the object has in more than one letter case. */
    public Set<String> inSeveralCases() {
      return inSeveralCases;
    }

    public boolean repeatsKey() {
      return repeatsKey;
    }
  }

  public StructFields(List<NestedField> fields) {
    Names earlier = new Names();
    for (int i = 0; i < fields.size(); i++) {
      String name = fields.get(i).name();
      Type type = fields.get(i).type();
      Matcher suffixed = SUFFIXED.matcher(name);
      if (suffixed.matches() && earlier.clashWith(suffixed.group(1), type)) {
        byKeyBeforeSuffix.put(suffixed.group(1), i);
      }
      byName.put(name, i);
      byLowerCase.putIfAbsent(lowerCase(name), i);
      earlier.add(name, type);
    }
  }

  public Match match(List<String> keys) {
    Match match = cache.get(keys);
    if (match == null) {
      match = matchAnew(keys);
      if (keys.size() <= MAX_CACHED_KEYS - cachedKeys) {
        cachedKeys += keys.size();
        cache.put(keys, match);
      }
    }
    return match;
  }

  private Match matchAnew(List<String> keys) {
    Match match = new Match(keys.size());
    match.repeatsKey = new HashSet<>(keys).size() < keys.size();
    Set<String> seen = new HashSet<>();
    for (String key : keys) {
      if (!seen.add(lowerCase(key))) {
        match.inSeveralCases.add(lowerCase(key));
      }
    }

    BitSet taken = new BitSet();
    for (Map<String, Integer> fields : List.of(byName, byKeyBeforeSuffix, byLowerCase)) {
      for (int i = 0; i < keys.size(); i++) {
        boolean loosely = fields == byLowerCase;
        String key = loosely ? lowerCase(keys.get(i)) : keys.get(i);
        // Of two keys that differ only in case, neither has the better claim to a third spelling.
        Integer field = loosely && match.inSeveralCases.contains(key) ? null : fields.get(key);
        if (match.positions[i] < 0 && field != null && !taken.get(field)) {
          taken.set(field);
          match.positions[i] = field;
        }
      }
    }
    return match;
  }

  /** The names that one struct's fields have taken. */
  public static final class Names {
    private final Map<String, Type> byLowerCase = new HashMap<>();
    private final Set<String> folded = new HashSet<>();
    private final Set<String> inParquet = new HashSet<>();

    public void add(String name, Type type) {
      byLowerCase.put(lowerCase(name), type);
      folded.add(fold(name));
      inParquet.add(TypeMerging.nameInParquet(name));
    }

    /** Adds a new field for a key, and returns its name. */
    public String addFor(String key, Type type) {
      String name = key;
      boolean clashes = clashWith(key, type);
      for (int suffix = 2; clashes; suffix++) {
        name = key + "__" + suffix;
        clashes = isTaken(name);
      }
      add(name, type);
      return name;
    }

    private boolean isTaken(String name) {
      return byLowerCase.containsKey(lowerCase(name))
          || folded.contains(fold(name))
          || inParquet.contains(TypeMerging.nameInParquet(name));
    }

    /**
     * Returns whether a key cannot be a field's name. Spark and Snowflake ignore letter case, and
     * Iceberg can neither address an empty name nor tell the field a.b from b inside a.
     */
    private boolean clashWith(String key, Type type) {
      if (key.isEmpty() || isTaken(key)) {
        return true;
      }
      String name = lowerCase(key);
      for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
        Type parent = byLowerCase.get(name.substring(0, dot));
        if (parent != null && parent.isNestedType()) {
          return true;
        }
      }
      String prefix = name + ".";
      return type.isNestedType()
          && byLowerCase.keySet().stream().anyMatch(sibling -> sibling.startsWith(prefix));
    }

    /** Folds letter case as Spark does, which treats the Turkish sıra and sira as the same name. */
    private static String fold(String name) {
      StringBuilder folded = new StringBuilder();
      name.codePoints()
          .forEach(c -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(c))));
      return folded.toString();
    }
  }

  public static String lowerCase(String key) {
    return key.toLowerCase(Locale.ROOT);
  }
}
