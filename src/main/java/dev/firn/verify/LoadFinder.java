package dev.firn.verify;

import static java.util.Comparator.comparing;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.Entry;
import dev.firn.cursor.settings.LoadSettings;
import dev.firn.delivery.GroupedStream;
import dev.firn.job.DeliverySettings;
import dev.firn.job.StreamSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeNames;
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
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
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

  /** The schema id of each of the table's snapshots, by the snapshot's time in milliseconds. */
  private final NavigableMap<Long, Integer> schemaIds = new TreeMap<>();

  private final NavigableMap<Integer, Schema> schemas = new TreeMap<>();
  private final Map<List<Object>, Reading> readings = new HashMap<>();

  /** The last load of each version of a listed file, by its URL and version, if that is needed. */
  private final Map<List<String>, Entry.Loaded> lastLoads = new HashMap<>();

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
    pinned.metadata().snapshots().stream()
        .filter(snapshot -> snapshot.schemaId() != null)
        .forEach(
            snapshot -> schemaIds.putIfAbsent(snapshot.timestampMillis(), snapshot.schemaId()));
    // A table can forget its schemas when its snapshots expire.
    index
        .settings()
        .all()
        .map(json -> LoadSettings.parse(json).schema())
        .forEach(schema -> schemas.put(schema.schemaId(), schema));
    schemas.putAll(pinned.metadata().schemasById());
  }

  /** Returns the conversions from the schema of some loads to the table's current one. */
  SchemaCasts castsOf(Reading reading) {
    return new SchemaCasts(
        reading.schema(), schemas, pinned.schema(), reading.target(false).rules());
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

  /**
   * Looks up the files' modification times at their loads, if a value may depend on them. A file
   * that is uploaded again keeps its version, but not its time.
   */
  void recallTimes(CursorTable cursor) {
    if (streams.stream()
        .map(stream -> stream.settings().reading().values().projection())
        .anyMatch(projection -> projection.hasExpressions() || projection.jsonColumn() != null)) {
      cursor.forEachOf(
          index.table(),
          entry -> {
            if (entry instanceof Entry.Loaded load && listed.containsKey(load.url())) {
              lastLoads.merge(
                  List.of(load.url(), load.version()),
                  load,
                  BinaryOperator.maxBy(comparing(Entry.Loaded::batch)));
            }
          });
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
        .map(
            found ->
                new Load(key, asLoaded(found.file(), key), readingOf(found.stream(), key.batch())));
  }

  private SourceFile asLoaded(SourceFile file, Load.Key key) {
    return Optional.ofNullable(lastLoads.get(List.of(key.url(), key.version())))
        .map(Entry.Loaded::modified)
        .map(
            time ->
                new SourceFile(
                    file.url(),
                    file.version(),
                    file.size(),
                    time,
                    file.declared(),
                    file.delivery()))
        .orElse(file);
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
    Schema schema = recorded.isPresent() ? pinned.schema() : schemaOf(batch);
    return readings.computeIfAbsent(
        List.of(stream.name(), recorded, schema.schemaId()),
        unused ->
            new Reading(
                readings.size(),
                settings,
                recorded.map(LoadSettings::parse).orElseGet(() -> assumed(settings, schema)),
                recorded.isPresent()));
  }

  /** Returns the schema of the first snapshot from a batch's time on, or else the current one. */
  private Schema schemaOf(Instant batch) {
    return Optional.ofNullable(schemaIds.ceilingEntry(batch.toEpochMilli()))
        .map(snapshot -> schemas.get(snapshot.getValue()))
        .orElse(pinned.schema());
  }

  /** Returns today's settings and conventions, for a load that has no record of its own. */
  private LoadSettings assumed(StreamSettings settings, Schema schema) {
    Map<String, HoldReason> frozen = new HashMap<>();
    // Whatever did not fit a column of a loaded file was rescued, as the column was not widened.
    schema
        .columns()
        .forEach(column -> frozen.put(ColumnNames.clean(column.name()), HoldReason.of("")));
    TargetSchema target = new TableSchemaPlanner(settings, spark).target(pinned, index, frozen);
    ValueRules rules = settings.reading().values();
    Map<String, Type> types = new HashMap<>(rules.types());
    // A type that the column did not have yet was set after the load, together with a retype.
    types
        .entrySet()
        .removeIf(
            type ->
                Optional.ofNullable(schema.caseInsensitiveFindField(type.getKey()))
                    .filter(column -> !TypeNames.same(column.type(), type.getValue()))
                    .isPresent());
    return LoadSettings.of(
        settings.reading().withValues(rules.with(types, rules.projection())), schema, target);
  }
}
