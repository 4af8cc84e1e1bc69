package dev.firn.delivery;

import static java.util.function.Predicate.not;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.FileHistory;
import dev.firn.cursor.FileLoad;
import dev.firn.cursor.FileStatus;
import dev.firn.cursor.SettingsFingerprint;
import dev.firn.job.DeliverySettings;
import dev.firn.job.OnRewrite;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.FileStream;
import dev.firn.source.delivery.Delivery;
import dev.firn.source.delivery.DeliveryRecord;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers questions about one stream's deliveries from the cursor. */
final class CursorView {
  private final CursorIndex index;
  private final SettingsFingerprint fingerprint;
  private final FileStream stream;
  private final Map<String, DeliveryRecord> records;

  /** The loaded files whose rows a delivery with {@code replaces: table} removes. */
  private final List<String> loadedUrls;

  private final Map<String, Set<String>> loadedByDelivery = new HashMap<>();

  CursorView(
      Source source,
      FileStream stream,
      GroupedStream grouped,
      CursorIndex index,
      SettingsFingerprint fingerprint) {
    this.index = index;
    this.fingerprint = fingerprint;
    this.stream = stream;
    this.records = index.deliveries().of(stream.name(), index.files().lastRefresh());
    this.loadedUrls =
        index
            .loadedUrls()
            .filter(url -> !stream.tableIsNamed() || stream.owns(source, url))
            .filter(url -> history(url).hasRows() || history(url).removalAnnouncedAt().isPresent())
            .toList();
    for (String url : loadedUrls) {
      if (stream.owns(source, url)) {
        grouped
            .deliveryOf(url)
            .ifPresent(
                name -> loadedByDelivery.computeIfAbsent(name, unused -> new HashSet<>()).add(url));
      }
    }
  }

  DeliveryStatus statusOf(Delivery delivery) {
    List<SourceFile> files =
        delivery.files().isEmpty() ? delivery.manifests().subList(0, 1) : delivery.files();
    Set<String> loaded = new HashSet<>(loadedByDelivery.getOrDefault(delivery.name(), Set.of()));
    files.stream().map(SourceFile::url).filter(index::wasLoaded).forEach(loaded::add);
    Predicate<SourceFile> isRewritten = rewrittenWithoutOthers(delivery, loaded);
    List<SourceFile> unfinished =
        files.stream()
            .filter(isRewritten.or(file -> !(statusOf(file, delivery) instanceof FileStatus.Done)))
            .toList();
    return new DeliveryStatus(
        delivery,
        files,
        unfinished,
        unfinished.stream().filter(isRewritten.or(file -> !isAsLastRead(file))).toList(),
        Stream.concat(files.stream(), delivery.manifests().stream())
            .anyMatch(file -> history(file.url()).isUnloaded(file.version())),
        loaded,
        loaded.stream()
            .filter(index::wasLoaded)
            .flatMap(url -> lastLoadOf(url).stream())
            .max(Comparator.naturalOrder()),
        Optional.ofNullable(records.get(delivery.name())));
  }

  /**
   * Returns a test for the files that were written again, if their delivery has also lost a file.
   * That is a restatement even if the content, and so the ETag, of those files is the same.
   *
   * @param loaded the URLs of the delivery's loaded files
   */
  private Predicate<SourceFile> rewrittenWithoutOthers(Delivery delivery, Set<String> loaded) {
    DeliveryRecord last = records.get(delivery.name());
    if (last == null
        || delivery.replaces() == DeliverySettings.Replaces.NOTHING
        || !delivery.manifests().isEmpty()) {
      return file -> false;
    }
    Set<String> present = urlsInTable(delivery.files().stream());
    boolean hasLostFile = loaded.stream().filter(index::wasLoaded).anyMatch(not(present::contains));
    // The record lacks the files of a run that died after its commit.
    return file ->
        hasLostFile
            && file.modified().isAfter(last.newestFile())
            && lastLoadOf(file.url()).filter(file.modified()::isBefore).isEmpty();
  }

  /** Returns whether the table already reflects this version of a file. */
  private boolean isAsLastRead(SourceFile file) {
    FileHistory history = history(file.url());
    if (history.hasRows()) {
      return history.isNewest(file.version());
    }
    // A file whose rows were superseded keeps its version in the cursor, and may come back. A load
    // that was rebuilt from tombstones has no rows either, but has no size.
    return index.wasEmpty(file)
        || (history.isNewest(file.version()) && history.loads().last().size() == null);
  }

  /** Returns the status of a listed file. A delivery that replaces rows overrides on_rewrite. */
  FileStatus statusOf(SourceFile file, Delivery delivery) {
    boolean replaces = delivery.replaces() != DeliverySettings.Replaces.NOTHING;
    return index.status(
        file, fingerprint, replaces ? OnRewrite.REPLACE : stream.settings().onRewrite());
  }

  /** Returns why a file was held when it was last read with the rest of its delivery. */
  Optional<HoldReason> holdOf(SourceFile file) {
    return index.holdOf(file, fingerprint);
  }

  boolean wasFoundBadSince(String url, Instant time) {
    return index.deliveries().wasFoundBadSince(url, time);
  }

  FileHistory history(String url) {
    return index.files().of(url);
  }

  Optional<Instant> lastLoadOf(String url) {
    return history(url).newest().map(FileLoad::batch);
  }

  /** Returns the values of {@code _source_file} that the rows of these files can have. */
  Set<String> urlsInTable(Stream<SourceFile> files) {
    return files
        .flatMap(file -> index.files().urlsInTable(file.url()).stream())
        .collect(Collectors.toSet());
  }

  List<String> loadedUrls() {
    return loadedUrls;
  }

  /** Returns the names of the deliveries that have rows, as far as their files' URLs show. */
  Stream<String> deliveriesWithRows() {
    return loadedByDelivery.entrySet().stream()
        .filter(delivery -> delivery.getValue().stream().anyMatch(index::wasLoaded))
        .map(Map.Entry::getKey);
  }

  Optional<DeliveryRecord> undoneRecordOf(DeliveryStatus status) {
    return index.deliveries().undone(stream.name(), status.name());
  }

  Collection<DeliveryRecord> records() {
    return records.values();
  }
}
