package dev.firn.verify;

import static java.util.stream.Collectors.toMap;

import dev.firn.cursor.settings.LoadSettings;
import dev.firn.job.ReadSettings;
import dev.firn.job.StreamSettings;
import dev.firn.read.expression.RowExpressions;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.RowChecks;
import dev.firn.schema.rules.ValueRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.SparkSession;

/** Rebuilds the settings and the schema that some loads of a stream were read under. */
final class Reading {
  private static final HoldReason FROZEN = HoldReason.of("The column could not be widened.");
  private static final List<String> SOURCE_COLUMNS =
      List.of(MetadataColumns.LINE, MetadataColumns.ENTRY);

  private final int number;
  private final StreamSettings stream;
  private final LoadSettings then;
  private final boolean recorded;
  private final List<String> changedSettings;

  /**
   * Creates the reading of a stream's loads.
   *
   * @param recorded false if the cursor has no record, so that {@code then} is only today's state
   */
  Reading(int number, StreamSettings stream, LoadSettings then, boolean recorded) {
    this.number = number;
    this.stream = stream;
    this.then = then;
    this.recorded = recorded;
    this.changedSettings = then.changedIn(stream.reading());
  }

  /** Returns a number that tells this reading from the table's others. */
  int number() {
    return number;
  }

  boolean isRecorded() {
    return recorded;
  }

  List<String> changedSettings() {
    return changedSettings;
  }

  /** Returns the table's schema at the time of the loads. */
  Schema schema() {
    return then.schema();
  }

  /**
   * Returns the settings to read the files under.
   *
   * @param withPlaces whether each row should have its line and entry, even if the table does not
   */
  ReadSettings settings(boolean withPlaces) {
    ValueRules now = stream.reading().values();
    RowChecks checks = now.projection().checks();
    List<String> sourceColumns = new ArrayList<>(then.sourceColumns());
    if (withPlaces) {
      sourceColumns.addAll(placesToAdd());
    }
    // Checks that hold a file change no row, and a loaded file may fail one that was added later.
    // Checks that flag rows are also left out if the table had no _failed_checks at the load.
    RowChecks kept =
        checks.onFailure() == RowChecks.OnFailure.HOLD
                || (checks.has(RowChecks.OnFailure.FLAG)
                    && schema().findField(MetadataColumns.FAILED_CHECKS) == null)
            ? RowChecks.NONE
            : new RowChecks(checks.conditions(), checks.onFailure(), List.of());
    ValueRules rules =
        now.with(then.types(), now.projection().with(then.renames(), kept, sourceColumns))
            .withInferTypes(then.inferTypes())
            .withPolicy(now.errorPolicy().onError(), then.onSchemaChange());
    return stream.reading().withValues(then.olakeNames() ? rules.forOlakeTable() : rules);
  }

  TargetSchema target(boolean withPlaces) {
    ValueRules rules = settings(withPlaces).values();
    TargetSchema target =
        new TargetSchema(
                then.schema().columns(),
                then.headers(),
                rules,
                RowExpressions.parse(rules.projection()).inputs(),
                then.hiddenTypes(),
                stream.layout().columnLimits())
            .withConventionsAndFrozen(
                then.conventions(),
                then.frozen().stream().collect(toMap(name -> name, name -> FROZEN)));
    return !withPlaces
        ? target
        : target.withAddedColumns(
            placesToAdd().stream()
                .<ColumnChange>map(
                    name -> new ColumnChange.Add(name, MetadataColumns.type(name), null))
                .toList());
  }

  /** Returns the source columns that the table lacked, unless a file's column has such a name. */
  private List<String> placesToAdd() {
    return SOURCE_COLUMNS.stream()
        .filter(
            name ->
                then.schema().caseInsensitiveFindField(name) == null
                    && !then.headers().mapsTo(name))
        .toList();
  }

  /**
   * Returns the settings, such as {@code computed.token}, that may give other results each time.
   */
  Set<String> unrepeatable(SparkSession spark) {
    ColumnProjection projection = settings(false).values().projection();
    return projection.hasExpressions()
        ? RowExpressions.parse(projection).unrepeatable(spark, target(false))
        : Set.of();
  }
}
