package dev.firn.cursor.settings;

import dev.firn.schema.ObservedConventions;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The date orders and decimal marks that one table's files have proved, by the time at which each
 * was recorded. Records can be added in any order and more than once, with the same result.
 */
public final class ConventionHistory {
  private final NavigableMap<Instant, ObservedConventions> proved = new TreeMap<>();

  /** The start of each period whose records no longer count, by the period's end. */
  private final NavigableMap<Instant, Instant> forgotten = new TreeMap<>();

  private final Map<Instant, Instant> batchesRecordedAt = new HashMap<>();

  public void add(ObservedConventions observed, Instant recordedAt) {
    proved.merge(recordedAt, observed, ObservedConventions::mergedWith);
  }

  public void addBatch(Instant batch, Instant recordedAt) {
    batchesRecordedAt.merge(batch, recordedAt, ObjectUtils::min);
  }

  public void forget(Instant after, Instant upTo) {
    forgotten.merge(upTo, after, ObjectUtils::min);
  }

  /** Returns a time by which all that a batch's files have proved was recorded. */
  public Instant completeFor(Instant batch) {
    return batchesRecordedAt.getOrDefault(batch, batch);
  }

  public ObservedConventions current() {
    return upTo(Instant.MAX);
  }

  /** Returns the conventions that still count, of those recorded up to a time. */
  public ObservedConventions upTo(Instant time) {
    return proved.headMap(time, true).entrySet().stream()
        .filter(
            each ->
                forgotten.tailMap(each.getKey()).values().stream()
                    .noneMatch(each.getKey()::isAfter))
        .map(Map.Entry::getValue)
        .reduce(ObservedConventions.NONE, ObservedConventions::mergedWith);
  }
}
