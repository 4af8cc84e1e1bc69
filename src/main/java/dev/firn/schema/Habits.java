package dev.firn.schema;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The habits that each column's files have shown so far. Immutable. */
public record Habits(Map<String, Set<Habit>> byColumn) implements Serializable {
  public static final Habits NONE = new Habits(Map.of());

  Set<Habit> of(String column) {
    return byColumn.getOrDefault(column, Set.of());
  }

  public Habits and(Habits more) {
    Map<String, Set<Habit>> both = new TreeMap<>(byColumn);
    more.byColumn.forEach(
        (column, shown) -> {
          Set<Habit> all = new TreeSet<>(of(column));
          all.addAll(shown);
          both.put(column, all);
        });
    return new Habits(both);
  }

  /** The columns that have shown more than an earlier memory knows. */
  public Habits since(Habits earlier) {
    Map<String, Set<Habit>> added = new TreeMap<>(byColumn);
    added.entrySet().removeIf(column -> earlier.of(column.getKey()).containsAll(column.getValue()));
    return new Habits(added);
  }

  public boolean isEmpty() {
    return byColumn.isEmpty();
  }
}
