package dev.firn.verify;

import dev.firn.cursor.CursorIndex;
import dev.firn.read.expression.RowExpressions;
import dev.firn.schema.HistoryColumns;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.RowChecks;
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
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.functions;

/**
 * Decides which columns and which loads can be compared, and says why the others cannot.
 *
 * @param currentSettings whether a load is compared even if the settings have changed since
 */
record ComparableLoads(LoadFinder finder, StoredValues table, boolean currentSettings) {
  private static final String COMPUTED = "computed.";

  /**
   * What keeps the loads of one reading from matching.
   *
   * @param leavesSome whether their other values can still be compared
   */
  private record Obstacle(String why, boolean leavesSome) {
    static Obstacle toSome(String why) {
      return new Obstacle(why + ". The other columns were compared", true);
    }
  }

  /** Returns the table's columns that get the same values whenever a file is read. */
  static ComparedRows columns(
      List<FileStream> streams, PinnedTable pinned, CursorIndex index, SparkNamespace spark) {
    Set<NestedField> varying = new HashSet<>();
    Set<NestedField> key = new HashSet<>();
    for (FileStream stream : streams) {
      TargetSchema target =
          new TableSchemaPlanner(stream.settings(), spark::session).target(pinned, index, Map.of());
      ColumnProjection projection = stream.settings().reading().values().projection();
      if (!projection.computed().isEmpty() || projection.checks().has(RowChecks.OnFailure.FLAG)) {
        RowExpressions.parse(projection).unrepeatable(spark.session(), target).stream()
            .flatMap(setting -> columnFilledBy(setting, projection).stream())
            .forEach(name -> target.tableColumn(name).ifPresent(varying::add));
      }
      if (stream.settings().upsert() != null) {
        stream.settings().key().forEach(name -> target.tableColumn(name).ifPresent(key::add));
      }
    }
    List<NestedField> columns =
        fromFiles(pinned.schema()).filter(column -> !varying.contains(column)).toList();
    return new ComparedRows(columns, columns.stream().filter(key::contains).toList());
  }

  /** Returns the columns whose values are filled when a file's row is read. */
  private static Stream<NestedField> fromFiles(Schema schema) {
    List<String> ofVersions = HistoryColumns.areIn(schema) ? HistoryColumns.NAMES : List.of();
    return schema.columns().stream()
        .filter(
            column ->
                !MetadataColumns.isStamped(column.name()) && !ofVersions.contains(column.name()));
  }

  /** Returns the column that an expression fills, or empty if it chooses rows instead. */
  private static Optional<String> columnFilledBy(String setting, ColumnProjection projection) {
    if (setting.startsWith(COMPUTED)) {
      return Optional.of(setting.substring(COMPUTED.length()));
    }
    if (setting.startsWith("checks.") && projection.checks().has(RowChecks.OnFailure.FLAG)) {
      return Optional.of(MetadataColumns.FAILED_CHECKS);
    }
    return Optional.of(MetadataColumns.OPERATION).filter(unused -> setting.equals("delete_when"));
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
    TargetSchema target = reading.target(false);
    Set<String> unrepeatable = reading.unrepeatable(table.spark().session());
    if (!unrepeatable.isEmpty()) {
      String why =
          "a random value or the time of the load is used in " + String.join(", ", unrepeatable);
      return Optional.of(
          unrepeatable.stream()
                  .allMatch(setting -> columnFilledBy(setting, target.projection()).isPresent())
              ? Obstacle.toSome(why)
              : new Obstacle(why, false));
    }
    SchemaCasts casts = finder.castsOf(reading);
    return fromFiles(reading.schema())
        .flatMap(column -> whyNotCompared(column, reading.schema(), casts).stream())
        .reduce((one, other) -> one + ", and " + other)
        .map(Obstacle::toSome);
  }

  /** Follows a column from the schema of a load to today's. */
  private Optional<String> whyNotCompared(NestedField column, Schema then, SchemaCasts casts) {
    NestedField now = casts.convert(column, functions.lit(null)).column();
    if (now == null) {
      return Optional.empty(); // A row that has a value in a dropped column differs.
    }
    if (!now.name().equals(column.name()) && then.asStruct().field(now.name()) != null) {
      return Optional.of(
          "the table's column %s has the values of %s".formatted(now.name(), column.name()));
    }
    return table.compared().columns().contains(now)
        ? Optional.empty()
        : Optional.of(
            "another stream fills %s with a random value or the time of the load"
                .formatted(now.name()));
  }
}
