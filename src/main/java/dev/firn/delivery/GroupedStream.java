package dev.firn.delivery;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.FileLoad;
import dev.firn.feed.manifest.ManifestFormats;
import dev.firn.job.DeliverySettings;
import dev.firn.source.FileStream;
import dev.firn.source.delivery.Delivery;
import dev.firn.source.delivery.DeliveryListing;
import dev.firn.source.delivery.ManifestFormat;
import dev.firn.source.delivery.ManifestReader;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.NaturalOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One listing of a stream, grouped into deliveries by its manifests and its {@code delivery}
 * settings. The cursor plays no part in the grouping.
 */
public final class GroupedStream {
  private final Source source;
  private final DeliverySettings settings;
  private final Predicate<SourceFile> precedesListing;
  private final String streamFolder;
  private final FileStream.Listing listing;
  private final DeliveryListing files;
  private final @Nullable Markers markers;
  private final Function<String, Optional<String>> fromManifests;
  private final List<String> notes;
  private final List<Delivery> deliveries = new ArrayList<>();
  private final Set<String> manifests = new HashSet<>();

  /** Lists the stream, and reads its manifests. */
  public GroupedStream(
      Source source, FileStream stream, DeliverySettings settings, ManifestReader reader) {
    this(source, stream, settings, reader, marker -> true);
  }

  /** Lists the stream. A delivery waits unless its marker is known to be older than the listing. */
  GroupedStream(
      Source source,
      FileStream stream,
      DeliverySettings settings,
      ManifestReader reader,
      Predicate<SourceFile> precedesListing) {
    this.precedesListing = precedesListing;
    this.source = source;
    this.settings = settings;
    this.streamFolder = stream.location().path();
    this.markers = settings.ready() == null ? null : new Markers(settings.ready());
    this.files =
        new DeliveryListing(
            stream.name(),
            stream.sharedListing().isPresent(),
            settings.replaces(),
            source,
            new TreeMap<>(),
            new TreeMap<>(),
            reader);
    List<String> markersInScope = new ArrayList<>();
    this.listing =
        stream.list(
            source,
            file -> {
              boolean isMarker = markers != null && markers.isMarker(file);
              (isMarker ? files.others() : files.data()).put(file.pathIn(source), file);
              if (isMarker) {
                markersInScope.add(file.pathIn(source));
              }
            },
            file -> files.others().put(file.pathIn(source), file));
    markersInScope.forEach(listing.ignored()::add);
    ManifestFormat.Grouping manifested =
        settings.manifest() == null
            ? new ManifestFormat.Grouping(
                List.of(), List.copyOf(files.data().values()), path -> Optional.empty())
            : ManifestFormats.named(settings.manifest()).group(files);
    this.fromManifests = manifested.deliveryOf();
    this.notes = manifested.notes();
    deliveries.addAll(manifested.deliveries());
    deliveries.forEach(delivery -> delivery.manifests().forEach(file -> manifests.add(file.url())));
    groupByName(manifested.unclaimed());
    deliveries.sort(Comparator.comparing(Delivery::order, NaturalOrder.OF_NAMES));
    if (stream.settings().upsert() != null
        && settings.manifest() == null
        && settings.replaces() != DeliverySettings.Replaces.TABLE) {
      // As with single files, an upsert merges the delivery that was written first before the
      // others.
      deliveries.sort(
          Comparator.comparing(delivery -> Readiness.newest(delivery.files()).getEpochSecond()));
    }
  }

  private void groupByName(List<SourceFile> unclaimed) {
    Map<String, List<SourceFile>> groups = new LinkedHashMap<>();
    for (SourceFile file : unclaimed) {
      String path = file.pathIn(source);
      nameByPattern(path)
          .ifPresentOrElse(
              name -> groups.computeIfAbsent(name, unused -> new ArrayList<>(1)).add(file),
              () -> deliveries.add(inNoDelivery(path, file)));
    }
    groups.forEach(
        (name, members) -> {
          SourceFile marker =
              markerPaths(name, members).stream()
                  .flatMap(path -> files.find(path).stream())
                  .findFirst()
                  .orElse(null);
          deliveries.add(
              new Delivery(
                  name,
                  settings.replaces(),
                  name,
                  null,
                  members,
                  List.of(),
                  marker,
                  null,
                  marker == null ? withoutMarker(name, members) : withMarker(marker)));
        });
  }

  private Delivery inNoDelivery(String path, SourceFile file) {
    return new Delivery(
        path,
        DeliverySettings.Replaces.NOTHING,
        path,
        null,
        List.of(file),
        List.of(),
        null,
        null,
        new Delivery.Faulty(
            "The file is in no delivery, because delivery.by is not found in its path, %s. Correct delivery.by, or exclude the file."
                .formatted(path)));
  }

  private Delivery.State withMarker(SourceFile marker) {
    return precedesListing.test(marker)
        ? new Delivery.Ready()
        : new Delivery.Waiting(
            "the next sync, because the marker %s was written while the source was being listed"
                .formatted(source.relativePath(marker)));
  }

  private Delivery.State withoutMarker(String name, List<SourceFile> members) {
    boolean mayLoad = settings.unmarked() != DeliverySettings.Unmarked.WAIT;
    if (markers != null && (!mayLoad || isBeingWritten(members))) {
      return new Delivery.Waiting("the marker " + markerPaths(name, members).get(0));
    }
    return settings.manifest() == null || mayLoad
        ? new Delivery.Ready()
        : new Delivery.Waiting("a manifest");
  }

  /** Returns whether a Hadoop output committer has yet to move some of a job's files into place. */
  private boolean isBeingWritten(List<SourceFile> members) {
    return foldersAbove(members).stream()
        .map(folder -> Source.prefixOf(folder) + "_temporary/")
        .anyMatch(
            folder -> Objects.toString(files.others().higherKey(folder), "").startsWith(folder));
  }

  /**
   * Returns the paths at which a delivery's marker may be, or none if the stream has no markers.
   */
  List<String> markerPaths(String name, List<SourceFile> members) {
    return markers == null ? List.of() : markers.candidates(name, foldersAbove(members));
  }

  private List<String> paths(List<SourceFile> members) {
    return members.stream().map(file -> file.pathIn(source)).toList();
  }

  private Optional<String> nameByPattern(String path) {
    Matcher match = settings.by().matcher(path);
    return match.find() ? Optional.of(match.group()) : Optional.empty();
  }

  /**
   * Returns the name of the delivery that a file belongs to, judging by its URL alone, so that the
   * file may have left the source. Returns empty if only a manifest could say.
   */
  Optional<String> deliveryOf(String url) {
    if (!url.startsWith(source.url())) {
      return Optional.empty();
    }
    String path = url.substring(source.url().length());
    boolean groupsByName =
        settings.manifest() == null || settings.unmarked() != DeliverySettings.Unmarked.WAIT;
    return fromManifests
        .apply(path)
        .or(() -> groupsByName ? nameByPattern(path) : Optional.empty());
  }

  /** Returns the deliveries, the oldest first. */
  List<Delivery> deliveries() {
    return deliveries;
  }

  /** Returns the markers that the deliveries have. */
  Set<SourceFile> markers() {
    return deliveries.stream()
        .map(Delivery::marker)
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  List<String> notes() {
    return notes;
  }

  FileStream.Listing listing() {
    return listing;
  }

  /** Returns the deliveries' files, and the manifests that represent deliveries in reports. */
  public List<SourceFile> files() {
    return deliveries.stream().flatMap(GroupedStream::filesAndManifest).toList();
  }

  public boolean isManifest(SourceFile file) {
    return manifests.contains(file.url());
  }

  private static Stream<SourceFile> filesAndManifest(Delivery delivery) {
    return Stream.concat(delivery.files().stream(), delivery.manifests().stream().limit(1));
  }

  /**
   * Returns a test for the URLs of the files that share a delivery with any of the chosen files.
   * Files whose delivery is no longer known, because its manifest has expired, count as one
   * delivery if they were loaded together.
   */
  public Predicate<String> sameDeliveryAs(Stream<String> chosen, CursorIndex index) {
    Function<String, Optional<String>> names = names();
    Function<String, Object> delivery =
        url ->
            names
                .apply(url)
                .map(Object.class::cast)
                .or(() -> index.files().of(url).newest().map(FileLoad::batch))
                .orElse(url);
    Set<Object> wanted = chosen.map(delivery).collect(Collectors.toSet());
    return url -> wanted.contains(delivery.apply(url));
  }

  /** Returns a function from a file's URL to the name of its delivery, if that is known. */
  public Function<String, Optional<String>> names() {
    Map<String, String> listed = new HashMap<>();
    deliveries.forEach(
        delivery -> delivery.files().forEach(file -> listed.put(file.url(), delivery.name())));
    deliveries.forEach(
        delivery ->
            delivery.manifests().stream()
                .limit(1)
                .forEach(file -> listed.put(file.url(), delivery.name())));
    return url -> Optional.ofNullable(listed.get(url)).or(() -> deliveryOf(url));
  }

  /** Returns the folders of the stream that contain all these files, the deepest first. */
  List<String> foldersAbove(List<SourceFile> members) {
    String folder =
        Source.parentOf(StringUtils.getCommonPrefix(paths(members).toArray(String[]::new)));
    List<String> folders = new ArrayList<>(List.of(folder));
    while (!folder.isEmpty() && Source.covers(streamFolder, Source.parentOf(folder))) {
      folder = Source.parentOf(folder);
      folders.add(folder);
    }
    return folders;
  }
}
