package dev.firn.verify;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.settings.LoadSettings;
import dev.firn.delivery.GroupedStream;
import dev.firn.job.DeliverySettings;
import dev.firn.job.StreamSettings;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.FileStream;
import dev.firn.source.delivery.ManifestReader;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.infer.TableSchemaPlanner;
import dev.firn.write.commit.PinnedTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Finds the file of each of a table's loads in the source, and what it was read under. */
final class LoadFinder {
  private record Listed(SourceFile file, FileStream stream) {}

  private final Source source;
  private final List<FileStream> streams;
  private final PinnedTable pinned;
  private final CursorIndex index;
  private final Supplier<SparkSession> spark;

  /** The listed files, by the URL that their rows have in the table. */
  private final Map<String, Listed> listed = new HashMap<>();

  private final Map<List<Object>, Reading> readings = new HashMap<>();

  LoadFinder(
      Source source,
      List<FileStream> streams,
      PinnedTable pinned,
      CursorIndex index,
      Supplier<SparkSession> spark) {
    this.source = source;
    this.streams = streams;
    this.pinned = pinned;
    this.index = index;
    this.spark = spark;
  }

  /** Lists the streams, and keeps the files whose rows have one of these URLs. */
  void list(Set<String> urls, ManifestReader manifests) {
    for (FileStream stream : streams) {
      // A loaded file can still be compared after modified_after or exclude has left it out.
      List<SourceFile> files = stream.listAllDataFiles(source);
      files.removeIf(file -> !stream.owns(source, file.url()));
      DeliverySettings delivery = stream.settings().delivery();
      if (delivery != null) {
        // These come last, because they also have what the manifests declare.
        files.addAll(new GroupedStream(source, stream, delivery, manifests).files());
      }
      for (SourceFile file : files) {
        if (urls.contains(file.url())) {
          listed.put(file.url(), new Listed(file, stream));
        }
        index.files().urlsInTable(file.url()).stream()
            .filter(urls::contains)
            .forEach(formerUrl -> listed.putIfAbsent(formerUrl, new Listed(file, stream)));
      }
    }
  }

  /** Returns the load, or empty if the source no longer has that version of its file. */
  Optional<Load> find(Load.Key key) {
    return Optional.ofNullable(listed.get(key.url()))
        .filter(
            found ->
                found.file().url().equals(key.url())
                    ? found.file().version().equals(key.version())
                    : isCopy(found.file(), key))
        .map(found -> new Load(key, found.file(), readingOf(found.stream(), key.batch())));
  }

  /** Returns whether a file was adopted, in this version, as the copy of a load's file. */
  private boolean isCopy(SourceFile file, Load.Key key) {
    return index.files().of(key.url()).isNewest(key.version())
        && index.files().of(file.url()).loads().stream()
            .anyMatch(load -> load.isAdopted() && load.version().equals(file.version()));
  }

  /** Returns why {@link #find} is empty for a load of this file. */
  String whyNotFound(String url) {
    if (listed.containsKey(url)) {
      return "the source now has another version than the one that was loaded";
    }
    return streams.stream().anyMatch(stream -> stream.owns(source, url))
        ? "the file is no longer in the source"
        : "the file is in no stream of this job";
  }

  private Reading readingOf(FileStream stream, Instant batch) {
    Optional<String> recorded = index.settings().of(stream.name(), batch);
    StreamSettings settings = stream.settings();
    return readings.computeIfAbsent(
        List.of(stream.name(), recorded),
        unused ->
            new Reading(
                readings.size(),
                settings,
                recorded.map(LoadSettings::parse).orElseGet(() -> today(settings)),
                recorded.isPresent()));
  }

  private LoadSettings today(StreamSettings settings) {
    Map<String, HoldReason> frozen = new HashMap<>();
    // Whatever did not fit a column of a loaded file was rescued, as the column was not widened.
    pinned
        .schema()
        .columns()
        .forEach(column -> frozen.put(ColumnNames.clean(column.name()), HoldReason.of("")));
    return LoadSettings.of(
        settings.reading(),
        pinned.schema(),
        new TableSchemaPlanner(settings, spark).target(pinned, index, frozen));
  }
}
