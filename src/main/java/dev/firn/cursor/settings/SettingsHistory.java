package dev.firn.cursor.settings;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The {@link LoadSettings} of every load of one table. They are recorded only when they change, and
 * possibly by a run that then loses a commit conflict, so a record counts only if its batch has a
 * recorded load. Records and loads can be added in any order.
 */
public final class SettingsHistory {
  private final Map<String, NavigableMap<Instant, String>> byStream = new HashMap<>();
  private final Set<Instant> committed = new HashSet<>();

  public void add(String stream, Instant batch, String json) {
    byStream.computeIfAbsent(stream, unused -> new TreeMap<>()).put(batch, json);
  }

  public void addCommitted(Instant batch) {
    committed.add(batch);
  }

  /**
   * Returns the text of the settings that a stream's batch was read under, if they are recorded.
   */
  public Optional<String> of(String stream, Instant batch) {
    return byStream
        .getOrDefault(stream, Collections.emptyNavigableMap())
        .headMap(batch, true)
        .descendingMap()
        .entrySet()
        .stream()
        .filter(recorded -> committed.contains(recorded.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /**
   * Returns the text of the settings that were the last to be recorded for a load of any stream.
   */
  public Optional<String> latest() {
    return counting().max(Map.Entry.comparingByKey()).map(Map.Entry::getValue);
  }

  /** Returns the texts of all the settings that loads were read under. */
  public Stream<String> all() {
    return counting().map(Map.Entry::getValue);
  }

  private Stream<Map.Entry<Instant, String>> counting() {
    return byStream.values().stream()
        .flatMap(records -> records.entrySet().stream())
        .filter(recorded -> committed.contains(recorded.getKey()));
  }
}
