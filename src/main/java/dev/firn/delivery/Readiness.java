package dev.firn.delivery;

import static java.util.Objects.requireNonNull;

import dev.firn.job.DeliverySettings;
import dev.firn.source.delivery.Delivery;
import dev.firn.source.delivery.DeliveryRecord;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.FileTally;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Decides whether a delivery that is ready according to the listing is also ready according to the
 * cursor. The listing cannot show, for example, that a marker is left over from an earlier version
 * of the delivery.
 */
final class Readiness {
  /**
   * How much later than its marker a file may be dated. S3 gives times in whole seconds, and a tool
   * that uploads a folder in parallel may finish the marker first.
   */
  private static final Duration TOLERANCE = Duration.ofSeconds(2);

  /** Matches the numbers and extensions in which the files of one export differ. */
  private static final Pattern PART_NUMBER = Pattern.compile("[_\\d]*(?:part_\\d+)?(?:\\.[^/]*)?$");

  private record MarkerVersion(String url, Instant modified) {}

  private final Source source;
  private final DeliverySettings settings;
  private final GroupedStream grouped;
  private final CursorView cursor;
  private final Set<String> usedMarkers = new HashSet<>();

  /** The folders of the manifests that have been loaded. */
  private final Set<String> hadManifests = new HashSet<>();

  /** For each version of a marker, the time of the newest file that it covers, if that is known. */
  private final Map<MarkerVersion, Instant> recordedCover = new HashMap<>();

  /** For each listed marker, the time of the newest file under it now. */
  private final Map<String, Instant> listedCover = new HashMap<>();

  Readiness(
      Source source,
      DeliverySettings settings,
      GroupedStream grouped,
      CursorView cursor,
      List<DeliveryStatus> listed) {
    this.source = source;
    this.settings = settings;
    this.grouped = grouped;
    this.cursor = cursor;
    for (DeliveryRecord record : cursor.records()) {
      if (!record.manifests().equals(Hashes.ofVersions(List.of()))) {
        hadManifests.add(Source.parentOf(record.name()));
      }
      DeliveryRecord.Marker marker = record.marker();
      if (marker != null) {
        usedMarkers.add(marker.url());
        recordedCover.merge(
            new MarkerVersion(marker.url(), marker.modified()),
            marker.coversUpTo(),
            ObjectUtils::min);
      }
    }
    Set<String> outer = markersAbove(usedMarkers);
    Map<MarkerVersion, Instant> unrecorded = new HashMap<>();
    for (DeliveryStatus status : listed) {
      SourceFile marker = status.delivery().marker();
      if (marker != null) {
        listedCover.merge(marker.url(), newest(status.files()), ObjectUtils::max);
        limitShownBy(status, marker, outer)
            .ifPresent(
                limit ->
                    unrecorded.merge(
                        new MarkerVersion(marker.url(), marker.modified()),
                        limit,
                        ObjectUtils::min));
      }
    }
    unrecorded.forEach(recordedCover::putIfAbsent);
  }

  /** Returns the URLs that markers of the same names would have in the folders above these. */
  private Set<String> markersAbove(Set<String> markers) {
    Set<String> above = new HashSet<>();
    for (String url : markers) {
      String name = SourceFile.at(url).name();
      String folder = Source.parentOf(StringUtils.substringAfter(url, source.url()));
      while (!folder.isEmpty()) {
        folder = Source.parentOf(folder);
        above.add(source.url() + Source.prefixOf(folder) + name);
      }
    }
    return above;
  }

  /**
   * Returns the time after which files cannot belong to this writing of a shared marker, if one of
   * its deliveries shows that. Such files are those of a job that is still running.
   *
   * @param outer the markers that lie above deliveries with markers of their own
   */
  private Optional<Instant> limitShownBy(
      DeliveryStatus status, SourceFile marker, Set<String> outer) {
    boolean wasWrittenForIt =
        usedMarkers.contains(marker.url())
            && !status.fresh().isEmpty()
            && newest(status.files()).isBefore(marker.modified());
    if (wasWrittenForIt || outer.contains(marker.url())) {
      return Optional.of(marker.modified());
    }
    // After a crash, or with a rebuilt cursor, only a load shows that the marker was used.
    return status
        .lastLoad()
        .filter(load -> status.record().isEmpty() && load.isAfter(marker.modified()));
  }

  static Instant newest(List<SourceFile> files) {
    return files.stream()
        .map(SourceFile::modified)
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }

  Delivery.State of(DeliveryStatus status) {
    Delivery delivery = status.delivery();
    // The marker of a loaded delivery may expire, and the delivery can still be loaded again.
    if (!status.hasManifest()
        && status
            .record()
            .or(() -> cursor.undoneRecordOf(status))
            .filter(last -> last.files().equals(Hashes.ofVersions(status.files())))
            .isPresent()) {
      return new Delivery.Ready();
    }
    if (delivery.state() instanceof Delivery.Waiting waiting
        && areSuppliedLate(waiting.newer(), status)) {
      return new Delivery.Ready();
    }
    if (!(delivery.state() instanceof Delivery.Ready)
        || status.hasManifest()
        || status.fresh().isEmpty()) {
      return delivery.state();
    }
    SourceFile marker = delivery.marker();
    if (marker != null) {
      return isAnnounced(status, marker)
          ? delivery.state()
          : new Delivery.Waiting(
              "the marker %s to be written again, as files have changed since it was written"
                  .formatted(source.relativePath(marker)));
    }
    // A producer that wrote a marker or a manifest before has deleted it to write the files again.
    if (settings.manifest() != null
        && grouped.foldersAbove(delivery.files()).stream().anyMatch(hadManifests::contains)) {
      return new Delivery.Waiting(
          "a manifest, as the folder had one before (if the producer no longer writes any, set delivery.manifest: none)");
    }
    return grouped.markerPaths(delivery.name(), delivery.files()).stream()
        .filter(path -> usedMarkers.contains(source.url() + path))
        .findFirst()
        .<Delivery.State>map(path -> new Delivery.Waiting("the marker " + path))
        .or(() -> whyMixed(status).map(Delivery.Faulty::new))
        .orElse(delivery.state());
  }

  /**
   * Returns whether files that are newer than their manifest belong to it, as when a missing file
   * is restored or a delivery is copied in any order. They belong to the next version instead if
   * the manifest has been loaded, or if they overwrite loaded files and it has no counts to check.
   */
  private boolean areSuppliedLate(List<SourceFile> newer, DeliveryStatus status) {
    Set<String> fresh = status.fresh().stream().map(SourceFile::url).collect(Collectors.toSet());
    List<SourceFile> unloaded = newer.stream().filter(file -> fresh.contains(file.url())).toList();
    return !newer.isEmpty()
        && (unloaded.isEmpty() || !status.wasLoadedUnderItsManifests())
        && unloaded.stream()
            .allMatch(
                file ->
                    (file.declared() != null && file.declared().rows() != null)
                        || !cursor.history(file.url()).hasRows());
  }

  /** Returns whether the marker was written for the delivery's present files. */
  private boolean isAnnounced(DeliveryStatus status, SourceFile marker) {
    Optional<DeliveryRecord> last = status.record();
    if (last.map(DeliveryRecord::marker).filter(used -> used.is(marker)).isPresent()) {
      return false;
    }
    Instant written = marker.modified().plus(TOLERANCE);
    Instant covered;
    if (last.isPresent()) {
      covered = written;
    } else if (status.lastLoad().isPresent()) {
      covered = ObjectUtils.max(written, status.lastLoad().get());
    } else {
      // A marker that has not been used yet covers every file, since a finished delivery that is
      // copied into the source may arrive in any order.
      covered =
          ObjectUtils.max(
              written,
              recordedCover.getOrDefault(
                  new MarkerVersion(marker.url(), marker.modified()), Instant.MAX));
    }
    // A held file may be corrected without a new marker. If the marker has a count, which shows
    // when the delivery is whole, a missing file may be supplied too.
    Predicate<SourceFile> wasHeld = file -> cursor.wasFoundBadSince(file.url(), marker.modified());
    return (settings.rows() != null && status.files().stream().anyMatch(wasHeld))
        || status.fresh().stream().allMatch(wasHeld.or(file -> !file.modified().isAfter(covered)));
  }

  /** Returns the marker as it is to be recorded with a delivery that it announces. */
  DeliveryRecord.Marker toRecord(SourceFile marker) {
    Instant covered = recordedCover.get(new MarkerVersion(marker.url(), marker.modified()));
    return new DeliveryRecord.Marker(
        marker.url(),
        marker.modified(),
        covered != null ? covered : requireNonNull(listedCover.get(marker.url())));
  }

  /**
   * Returns why the files of a delivery without a marker or a manifest seem to come from two
   * exports. A producer that overwrites files by name leaves old ones behind if it writes fewer.
   */
  private Optional<String> whyMixed(DeliveryStatus status) {
    List<SourceFile> older = new ArrayList<>();
    if (settings.unmarked() == DeliverySettings.Unmarked.LOAD
        && settings.replaces() != DeliverySettings.Replaces.NOTHING) {
      older.addAll(notRewritten(status));
    }
    if (older.isEmpty()
        && settings.maxGap() != null
        && settings.unmarked() != DeliverySettings.Unmarked.LOAD_MIXED) {
      older.addAll(beforeGap(status.files(), settings.maxGap()));
    }
    return Optional.of(FileTally.of(older.stream().map(source::relativePath)))
        .filter(files -> !files.isEmpty())
        .map(
            files ->
                "%s mixes newly written files with older ones (%s), and has no marker or manifest to say which belong to it. If the older files are left over from an earlier export, delete them. If they belong to it, set delivery.unmarked: load_mixed."
                    .formatted(StringUtils.capitalize(status.describe()), files.names()));
  }

  /** Returns the files that are as they were at the last load, if another has been rewritten. */
  private List<SourceFile> notRewritten(DeliveryStatus status) {
    Optional<Instant> rewritten =
        status.fresh().stream()
            .filter(file -> cursor.history(file.url()).hasRows())
            .map(SourceFile::modified)
            .min(Comparator.naturalOrder());
    Instant loaded =
        status.record().map(DeliveryRecord::newestFile).or(status::lastLoad).orElse(Instant.MIN);
    return status.files().stream()
        .filter(
            file ->
                rewritten.filter(file.modified()::isBefore).isPresent()
                    && !file.modified().isAfter(loaded))
        .filter(
            file ->
                cursor.history(file.url()).isNewest(file.version())
                    && cursor.history(file.url()).hasRows())
        .toList();
  }

  /** Returns the files that were written long before others whose names differ only in numbers. */
  private static List<SourceFile> beforeGap(List<SourceFile> files, Duration maxGap) {
    List<SourceFile> older = new ArrayList<>();
    for (List<SourceFile> export :
        files.stream()
            .sorted(Comparator.comparing(SourceFile::modified))
            .collect(
                Collectors.groupingBy(
                    file -> PART_NUMBER.matcher(file.name()).replaceFirst(""),
                    TreeMap::new,
                    Collectors.toList()))
            .values()) {
      int next = export.size() - 1;
      while (next > 0
          && !export.get(next - 1).modified().plus(maxGap).isBefore(export.get(next).modified())) {
        next--;
      }
      older.addAll(export.subList(0, next));
    }
    return older;
  }
}
