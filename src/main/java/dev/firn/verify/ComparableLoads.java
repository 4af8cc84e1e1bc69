package dev.firn.verify;

import dev.firn.cursor.CursorIndex;
import dev.firn.read.expression.RowExpressions;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.source.FileStream;
import dev.firn.sync.infer.TableSchemaPlanner;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.SparkNamespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.functions;

/**
 * Decides which columns and which loads can be compared, and says why the others cannot.
 *
 * @param currentSettings whether a load is compared even if the settings have changed since
 */
record ComparableLoads(
    LoadFinder finder, PinnedTable pinned, SparkNamespace spark, boolean currentSettings) {
  private static final String COMPUTED = "computed.";

  /** The optional metadata columns whose values follow from a row of a file alone. */
  private static final Set<String> FROM_THE_FILE =
      Set.of(MetadataColumns.LINE, MetadataColumns.ENTRY, MetadataColumns.FAILED_CHECKS);

  /**
   * What keeps the loads of one reading from matching.
   *
   * @param leavesSome whether their other values can still be compared
   */
  private record Obstacle(String why, boolean leavesSome) {}

  /** Returns the table's columns that get the same values whenever a file is read. */
  static ComparedRows columns(
      List<FileStream> streams, PinnedTable pinned, CursorIndex index, SparkNamespace spark) {
    Set<NestedField> skipped = new HashSet<>();
    Set<NestedField> key = new HashSet<>();
    for (FileStream stream : streams) {
      TargetSchema target =
          new TableSchemaPlanner(stream.settings(), spark::session).target(pinned, index, Map.of());
      ColumnProjection projection = stream.settings().reading().values().projection();
      Stream<String> unrepeatable =
          projection.computed().isEmpty()
              ? Stream.empty()
              : RowExpressions.parse(projection).unrepeatable(spark.session(), target).stream();
      Stream.concat(
              MetadataColumns.optional(projection).stream()
                  .filter(name -> !FROM_THE_FILE.contains(name)),
              unrepeatable
                  .filter(setting -> setting.startsWith(COMPUTED))
                  .map(setting -> setting.substring(COMPUTED.length())))
          .forEach(name -> target.tableColumn(name).ifPresent(skipped::add));
      if (stream.settings().upsert() != null) {
        stream.settings().key().forEach(name -> target.tableColumn(name).ifPresent(key::add));
      }
    }
    List<NestedField> columns =
        pinned.schema().columns().stream()
            .filter(
                column -> !MetadataColumns.isStamped(column.name()) && !skipped.contains(column))
            .toList();
    return new ComparedRows(columns, columns.stream().filter(key::contains).toList());
  }

  /**
   * Returns the loads that have values to compare, and adds those that lack some to {@code why}.
   */
  List<Load> among(List<Load.Key> keys, Map<String, String> why) {
    Map<Reading, Optional<Obstacle>> obstacles = new HashMap<>();
    List<Load> loads = new ArrayList<>();
    for (Load.Key key : keys) {
      Load load = finder.find(key).orElse(null);
      Optional<Obstacle> obstacle =
          load == null
              ? Optional.of(new Obstacle(finder.whyNotFound(key.url()), false))
              : obstacles.computeIfAbsent(load.reading(), this::obstacleTo);
      obstacle.ifPresent(found -> why.putIfAbsent(key.url(), found.why()));
      if (load != null && obstacle.map(Obstacle::leavesSome).orElse(true)) {
        loads.add(load);
      }
    }
    return loads;
  }

  private Optional<Obstacle> obstacleTo(Reading reading) {
    List<String> changed = reading.changedSettings();
    if (!changed.isEmpty() && !currentSettings) {
      return Optional.of(
          new Obstacle(
              "the settings have changed since the load (%s). Load the file again with sync --reload, or compare it under today's settings with --current-settings"
                  .formatted(String.join(", ", changed)),
              false));
    }
    Set<String> unrepeatable = reading.unrepeatable(spark.session());
    if (!unrepeatable.isEmpty()) {
      boolean leavesSome =
          unrepeatable.stream()
              .allMatch(setting -> setting.startsWith(COMPUTED) || setting.equals("delete_when"));
      return Optional.of(
          new Obstacle(
              "a random value or the time of the load is used in %s%s"
                  .formatted(
                      String.join(", ", unrepeatable),
                      leavesSome ? ". The other columns were compared" : ""),
              leavesSome));
    }
    TargetSchema target = reading.target(false);
    SchemaCasts casts = new SchemaCasts(reading.schema(), pinned.metadata(), target.rules());
    List<String> dropped =
        reading.schema().columns().stream()
            .filter(
                column ->
                    target.projection().isChosen(ColumnNames.clean(column.name()))
                        && casts.convert(column, functions.lit(null)).isEmpty())
            .map(NestedField::name)
            .toList();
    return dropped.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Obstacle(
                "the table no longer has %s. The other columns were compared"
                    .formatted(String.join(", ", dropped)),
                true));
  }
}
