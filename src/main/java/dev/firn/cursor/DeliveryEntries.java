package dev.firn.cursor;

import dev.firn.source.delivery.DeliveryRecord;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The cursor entries of one table that concern deliveries, combined in memory. Entries can be added
 * in any order and more than once, with the same result.
 */
public final class DeliveryEntries {
  private final Map<List<String>, RecordedEntry> delivered = new HashMap<>();
  private final Map<String, RecordedEntry> manifests = new HashMap<>();

  /** When reading each file last showed that it cannot load. */
  private final Map<String, Instant> foundBadAt = new HashMap<>();

  /** When each delivery was last taken out of the table to be loaded again. */
  private final Map<String, Instant> undoneAt = new HashMap<>();

  void add(RecordedEntry recorded) {
    if (recorded.entry() instanceof Entry.Delivered entry) {
      delivered.merge(
          List.of(entry.delivery().stream(), entry.delivery().name()),
          recorded,
          BinaryOperator.maxBy(
              Comparator.comparing((RecordedEntry each) -> ((Entry.Delivered) each.entry()).batch())
                  .thenComparing(RecordedEntry::recordedAt)));
    } else if (recorded.entry() instanceof Entry.Undone undone
        && !undone.staysOut()
        && undone.file().delivery() != null) {
      undoneAt.merge(undone.file().delivery(), undone.file().batch(), ObjectUtils::max);
    } else if (recorded.entry() instanceof Entry.Manifest manifest) {
      manifests.merge(
          manifest.file().url(),
          recorded,
          BinaryOperator.maxBy(Comparator.comparing(RecordedEntry::recordedAt)));
    } else if (recorded.entry() instanceof Entry.Held held
        && !held.fingerprint().equals(SettingsFingerprint.OF_LISTING)) {
      foundBadAt.merge(held.file().url(), recorded.recordedAt(), ObjectUtils::max);
    }
  }

  /** Returns a stream's loaded deliveries by name, leaving out those of batches before a time. */
  public Map<String, DeliveryRecord> of(String stream, Instant since) {
    return delivered.values().stream()
        .map(recorded -> (Entry.Delivered) recorded.entry())
        .filter(entry -> entry.delivery().stream().equals(stream) && !entry.batch().isBefore(since))
        .filter(entry -> !isUndone(entry))
        .collect(Collectors.toMap(entry -> entry.delivery().name(), Entry.Delivered::delivery));
  }

  /** Returns the last record of a delivery, if the delivery was taken out to be loaded again. */
  public Optional<DeliveryRecord> undone(String stream, String name) {
    return Optional.ofNullable(delivered.get(List.of(stream, name)))
        .map(recorded -> (Entry.Delivered) recorded.entry())
        .filter(this::isUndone)
        .map(Entry.Delivered::delivery);
  }

  private boolean isUndone(Entry.Delivered entry) {
    return entry.batch().isBefore(undoneAt.getOrDefault(entry.delivery().name(), Instant.MIN));
  }

  /** Returns the version of each manifest that was fetched last, by URL. */
  public Map<String, Entry.Manifest> manifests() {
    return manifests.values().stream()
        .map(recorded -> (Entry.Manifest) recorded.entry())
        .collect(Collectors.toMap(manifest -> manifest.file().url(), manifest -> manifest));
  }

  /** Returns whether any version of a file was read and held at this time or later. */
  public boolean wasFoundBadSince(String url, Instant time) {
    return !foundBadAt.getOrDefault(url, Instant.MIN).isBefore(time);
  }
}
