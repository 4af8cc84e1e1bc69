package dev.firn.sync.batch;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.CatalogRefusal;
import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.horizon.SnowflakeSql;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.Entry;
import dev.firn.cursor.SettingsFingerprint;
import dev.firn.cursor.TableKey;
import dev.firn.diagnostics.Failure;
import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.maintain.HistoryTableCheck;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.HistoryColumns;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.schema.rules.ErrorPolicy;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.UpsertSettings;
import dev.firn.source.FileStream;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.infer.BatchFindings;
import dev.firn.sync.infer.InferencePass;
import dev.firn.sync.infer.TableSchemaPlanner;
import dev.firn.sync.state.PendingFiles;
import dev.firn.sync.state.StreamReporter;
import dev.firn.sync.state.StreamStats;
import dev.firn.sync.state.TableState;
import dev.firn.util.Words;
import dev.firn.write.TableRowOperations;
import dev.firn.write.Tables;
import dev.firn.write.commit.PinnedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Creates a stream's table and changes its columns to suit the files, and takes the files that
 * cannot load out of the batch. None of its methods writes a file's rows.
 */
public record SchemaEvolution(
    FileStream stream,
    CatalogNamespace namespace,
    TableRowOperations rows,
    CursorTable cursor,
    TableSchemaPlanner planner,
    ColumnWidener widener,
    BatchTrial trial,
    PendingFiles files,
    StreamReporter reporter) {

  /** Creates the stream's table with these data columns. */
  interface TableCreator {
    CatalogTable create(List<ColumnChange> columns);
  }

  TargetSchema targetWithoutTable(CursorIndex index) {
    return planner
        .withoutTable(index.headerMapping())
        .withConventionsAndFrozen(index.conventions(), Map.of());
  }

  /** Returns the schema that the batch's files are read against. */
  TargetSchema target(PinnedTable pinned, CursorIndex index) {
    return planner.target(pinned, index, widener.frozen(pinned));
  }

  /**
   * Returns the column changes that the {@code types} setting and the metadata columns need,
   * whatever the files contain.
   */
  List<ColumnChange> requiredChanges(PinnedTable pinned, TargetSchema target) {
    SchemaPlanner draft = new SchemaPlanner(target);
    Optional<String> contradiction = draft.typesConflict();
    if (contradiction.isPresent()) {
      throw Failure.userError(contradiction.get());
    }
    List<ColumnChange> changes =
        new ArrayList<>(TableSchemaPlanner.withoutHidden(target, draft.changes()));
    changes.addAll(Tables.missingMetadataColumns(pinned.name(), target));
    // This column is added with the computed ones, once the checks are known to be valid.
    changes.removeIf(
        change ->
            change.name().equals(MetadataColumns.FAILED_CHECKS)
                && target.isMetadata(change.name()));
    return changes;
  }

  void requireUpsertColumns(PinnedTable pinned, CursorIndex index) {
    UpsertSettings upsert = stream.settings().upsert();
    if (upsert == null && !pinned.hasColumn(HistoryColumns.IS_CURRENT)) {
      return;
    }
    // A full refresh replaces the stored rows, so it never compares new rows with them.
    TargetSchema target = planner.target(pinned, index, Map.of());
    if (upsert != null && !files.isFullRefresh()) {
      new UpsertColumnsCheck(rows, pinned, target).require(upsert);
    }
    new HistoryTableCheck(rows, pinned, index, target).require(files.isFullRefresh());
  }

  boolean awaitsTypes(TargetSchema target) {
    return planner.awaitsTypes(target);
  }

  /**
   * Returns the columns that settings such as {@code computed} add to the table. If there are any,
   * first checks that the stream's expressions are valid.
   */
  List<ColumnChange> columnsFromSettings(TargetSchema target) {
    List<ColumnChange> additions = planner.additions(target);
    if (!additions.isEmpty()) {
      rows.requireUsableExpressions(settings(), target.withAddedColumns(additions));
    }
    return additions;
  }

  BatchFindings infer(List<SourceFile> batch, TargetSchema target) {
    return InferencePass.run(rows, stream, batch, target, reporter.listener());
  }

  /**
   * Infers the schema from every pending file, so that types never come from a sample, and creates
   * the table. Returns false, and creates nothing, if none of the files has rows that can be
   * loaded.
   *
   * @param inferred the reports on the files that need not be read again
   */
  boolean createTable(
      TableState state, Map<SourceFile, FileReport> inferred, TableCreator creator) {
    CursorIndex index = state.index();
    files.dropResolved(state);
    BatchFindings findings =
        InferencePass.run(
            rows,
            stream,
            files.remaining().toList(),
            targetWithoutTable(index),
            inferred,
            reporter.listener());
    failIfOnErrorIsFail(findings);
    if (setAsideBrokenDeliveries(findings, index, List.of())) {
      return false;
    }
    if (findings.rows() == 0) {
      setAside(findings, findings.empty(), index, List.of());
      return false;
    }
    List<ColumnChange> columns = columnsOfNewTable(findings.draft());
    Map<SourceFile, HoldReason> held = findings.held();
    Map<SourceFile, FileReport> failed =
        trial.beforeCreation(
            state,
            findings.draft(),
            planner.withColumns(columns, findings.draft()),
            files.remaining().filter(file -> !held.containsKey(file)).toList());
    if (!failed.isEmpty()) {
      // These files must have no say in the table's columns, so infer again without them.
      Map<SourceFile, FileReport> bad = FileReport.onlyBad(inferred);
      bad.putAll(failed);
      return createTable(state, bad, creator);
    }
    CatalogTable table = creator.create(columns);
    noteColumns(findings, index);
    namespace
        .snowflakeName(stream.table())
        .ifPresent(
            name ->
                stats()
                    .note(
                        "created the table. In Snowflake: SELECT * FROM %s LIMIT 10; (%s)"
                            .formatted(name, SnowflakeSql.WHY_QUOTED)));
    setAside(
        findings,
        findings.empty(),
        cursor.read(new TableKey(stream.table(), table.uuid().toString()), index),
        table.schema().columns());
    return true;
  }

  /**
   * Returns the data columns of a table for these files. Throws if the settings do not suit them.
   */
  List<ColumnChange> columnsOfNewTable(SchemaPlanner draft) {
    planner.requireNoDropColumnsTypo(draft);
    List<ColumnChange> columns = planner.newColumns(draft);
    rows.requireUsableExpressions(settings(), planner.withColumns(columns, draft));
    return columns;
  }

  CatalogTable create(List<ColumnChange> columns) {
    return Tables.create(
        namespace, stream.table(), columns, stream.settings().layout(), settings().values());
  }

  /**
   * Acts on what reading a batch has found: changes the schema for the files that can load, and
   * takes the other files out of the batch. If a value does not fit and its column must be widened,
   * this method only starts the widening, because the files must be read again under the wider
   * type.
   *
   * @param empty the files without rows that may leave the batch
   * @return whether the table now has the columns that the batch's remaining files need
   */
  boolean adapt(
      TableState state, List<SourceFile> batch, BatchFindings findings, List<SourceFile> empty) {
    PinnedTable pinned = state.pinned().orElseThrow();
    CursorIndex index = state.index();
    failIfOnErrorIsFail(findings);
    if (setAsideBrokenDeliveries(findings, index, pinned.schema().columns())) {
      return false;
    }
    Map<SourceFile, FileReport> failed =
        trial.beforeChange(state, batch, findings, widener.frozen(pinned));
    if (!failed.isEmpty()) {
      holdAfterTrial(state, findings.draft().target(), failed);
      return false;
    }
    if (!findings.widenings().isEmpty()) {
      widener.begin(pinned, index, findings.draft().target(), findings.widenings(), planner);
      return false;
    }
    widener.freeze(findings.toRescue());
    List<ColumnChange> changes =
        TableSchemaPlanner.withoutHidden(findings.draft().target(), findings.draft().changes());
    boolean evolved = evolveOrHold(pinned, changes, findings);
    noteColumns(findings, index);
    // A held file is read again when the table's schema differs from the one recorded with the
    // hold.
    // Record the schema that the file was read against, plus the changes just committed, so that a
    // concurrent writer's change counts as a difference.
    setAside(
        findings, empty, index, (evolved ? pinned.table().schema() : pinned.schema()).columns());
    return true;
  }

  /** Holds the files that have failed a trial, and keeps nothing else that it has found. */
  void holdAfterTrial(TableState state, TargetSchema target, Map<SourceFile, FileReport> failed) {
    BatchFindings findings = new BatchFindings(target, settings().limits());
    findings.add(List.copyOf(failed.keySet()), List.copyOf(failed.values()));
    failIfOnErrorIsFail(findings);
    hold(findings, findings.holds(state.fingerprint()), state.index());
  }

  /** Commits the column changes, and returns whether there were any. */
  boolean evolve(PinnedTable pinned, List<ColumnChange> changes) {
    if (!changes.isEmpty()) {
      Tables.evolve(pinned, changes);
      changes.forEach(change -> stats().noteSchemaChange(change.describe(), namespace, pinned));
    }
    return !changes.isEmpty();
  }

  /**
   * Commits the column changes, and returns whether the table changed. If the catalog refuses the
   * changes, holds the files that need them.
   */
  private boolean evolveOrHold(
      PinnedTable pinned, List<ColumnChange> changes, BatchFindings findings) {
    try {
      return evolve(pinned, changes);
    } catch (RuntimeException e) {
      CatalogRefusal refusal = CatalogRefusal.findIn(e).orElseThrow(() -> e);
      if (!findings.holdFilesThatChangeTheTable(refusal.reason())) {
        throw e;
      }
      failIfOnErrorIsFail(findings);
      return false;
    }
  }

  /**
   * Throws if a file cannot be loaded and the stream has {@code on_error: fail}. No hold is
   * recorded in the cursor, so the next run reads the same files and fails again.
   */
  private void failIfOnErrorIsFail(BatchFindings findings) {
    Map<SourceFile, HoldReason> bad = findings.held();
    if (settings().values().errorPolicy().onError() == ErrorPolicy.OnError.FAIL && !bad.isEmpty()) {
      files.hold(bad);
      stats().addFailedChecks(findings.failedChecks(bad.keySet()));
      Map.Entry<SourceFile, HoldReason> first = bad.entrySet().iterator().next();
      throw Failure.userError(
          "%s cannot be loaded, so no file of the batch was loaded (on_error: fail). %s%s: %s"
              .formatted(
                  Words.count(bad.size(), "file"),
                  first.getKey().url(),
                  first.getValue().line() == null ? "" : ", line " + first.getValue().line(),
                  first.getValue().reason()));
    }
  }

  /**
   * Records the held and the empty files and removes them from the batch. Files that changed after
   * the listing are queued again in their new version.
   *
   * @param columns the table's columns, or an empty list if the table does not exist
   */
  private void setAside(
      BatchFindings findings,
      List<SourceFile> empty,
      CursorIndex index,
      List<NestedField> columns) {
    hold(findings, findings.entries(index, SettingsFingerprint.of(settings(), columns)), index);
    // A full refresh keeps its empty files, since it must empty the table if all files are empty.
    if (!files.isFullRefresh() || columns.isEmpty()) {
      List<SourceFile> leaving = files.deliveries().wholeAndReplacingNothing(empty);
      stats().addFailedChecks(findings.failedChecks(leaving));
      stats().addEmpty(leaving);
      files.remove(leaving);
    }
    files.requeueChanged(findings.changed());
  }

  /**
   * Takes out of the batch the deliveries that have a bad or changed file, if that takes out good
   * files too, and returns whether it did. The findings include those good files' columns, and so
   * must not be used: a delivery that is held leaves no mark on the table.
   */
  private boolean setAsideBrokenDeliveries(
      BatchFindings findings, CursorIndex index, List<NestedField> columns) {
    if (stream.settings().delivery() == null
        || (findings.changed().isEmpty()
            && files.deliveries().heldWith(findings.held().keySet()).isEmpty())) {
      return false;
    }
    if (findings.changed().isEmpty()) {
      hold(findings, findings.holds(SettingsFingerprint.of(settings(), columns)), index);
    }
    files.requeueChanged(findings.changed());
    return true;
  }

  /** Holds the bad files and the rest of their deliveries, and records them with these entries. */
  private void hold(BatchFindings findings, List<Entry> entries, CursorIndex index) {
    Map<SourceFile, HoldReason> held = findings.held();
    Map<SourceFile, HoldReason> others = files.deliveries().heldWith(held.keySet());
    List<Entry> all = new ArrayList<>(entries);
    others.forEach(
        (file, reason) -> all.add(new Entry.Held(file, reason, SettingsFingerprint.OF_LISTING)));
    held.putAll(others);
    stats().addHeld(held.keySet(), index);
    stats().addFailedChecks(findings.failedChecks(held.keySet()));
    cursor.record(index, all);
    files.hold(held);
  }

  private void noteColumns(BatchFindings findings, CursorIndex index) {
    Instant since = index.watermark().map(last -> last.plusMillis(1)).orElse(Instant.EPOCH);
    stats()
        .notes(
            findings.columnNotes(
                stream, Optional.of(since).filter(unused -> !namespace.isDryRun())));
  }

  void startNextBatch() {
    widener.startBatch();
  }

  private ReadSettings settings() {
    return stream.settings().reading();
  }

  private StreamStats stats() {
    return reporter.stats();
  }
}
