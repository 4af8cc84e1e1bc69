package dev.firn.sync;

import dev.firn.catalog.Lake;
import dev.firn.catalog.LakeTable;
import dev.firn.catalog.SnowflakeSql;
import dev.firn.cursor.Conditions;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.Entry;
import dev.firn.cursor.TableKey;
import dev.firn.job.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.job.Words;
import dev.firn.read.Reading;
import dev.firn.read.Stamp;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.Fault;
import dev.firn.schema.SchemaDraft;
import dev.firn.schema.Target;
import dev.firn.schema.Tolerance;
import dev.firn.source.FileStream;
import dev.firn.source.SourceFile;
import dev.firn.sync.SyncListener.Pass;
import dev.firn.sync.SyncListener.Step;
import dev.firn.write.BatchWriter;
import dev.firn.write.Pin;
import dev.firn.write.Tables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types.NestedField;

/** Takes a planned batch forward: writes and records it, or else acts on what reading it found. */
final class BatchLoader {
  /**
   * A round that commits no rows settles files or columns, so a batch needs few. This bounds a
   * fault in that logic.
   */
  private static final int MAX_DETOURS = 20;

  /** How often a batch that cannot be cut may outlast its credentials. */
  private static final int MAX_EXPIRIES = 2;

  private final Sync.Context context;
  private final FileStream stream;
  private final ReadSettings settings;
  private final Backlog backlog;
  private final Tallies tallies;
  private final Widener widener;
  private final boolean firstSync;
  private final TableDesign design;
  private int detours;
  private int expiries;

  /** Whether the batch has been looked at for the types that settings wait for. */
  private boolean surveyed;

  BatchLoader(
      Sync.Context context,
      FileStream stream,
      Backlog backlog,
      Tallies tallies,
      Widener widener,
      boolean firstSync) {
    this.widener = widener;
    this.context = context;
    this.stream = stream;
    this.settings = stream.settings().reading();
    this.backlog = backlog;
    this.tallies = tallies;
    this.firstSync = firstSync;
    this.design = new TableDesign(stream.settings(), context.reader()::spark);
  }

  /** Surveys every pending file, so that types never come from a sample, and creates the table. */
  void createTable(CursorIndex index, Conditions conditions) {
    countDetour();
    backlog.dropSettled(index, conditions);
    Target target = design.withoutTable(index.spellings()).remembering(index.habits(), Map.of());
    Findings findings =
        Survey.run(
            context.reader(), stream, backlog.remaining().toList(), target, context.listener());
    failIfTold(findings);
    if (findings.rows() == 0) {
      setAside(findings, index, List.of());
      return;
    }
    LakeTable table =
        Tables.create(
            context.lake(),
            stream.table(),
            design.newColumns(findings.draft()),
            stream.settings().layout(),
            settings.values());
    surveyed = true;

    tallies.notes(findings.draft().notes());
    context
        .lake()
        .snowflakeName(stream.table())
        .ifPresent(
            name ->
                tallies.note(
                    "created the table. In Snowflake: SELECT * FROM %s LIMIT 10; (%s)"
                        .formatted(name, SnowflakeSql.WHY_QUOTED)));
    setAside(
        findings,
        context.cursor().read(new TableKey(stream.table(), table.uuid().toString()), index),
        table.schema().columns());
  }

  void load(Pin pin, CursorIndex index, List<SourceFile> batch, Conditions conditions) {
    Target target = design.target(pin, index, widener.frozen());
    if (prepare(pin, target)) {
      countDetour();
    } else if (!surveyed && design.awaitsTypes(target)) {
      Findings findings = Survey.run(context.reader(), stream, batch, target, context.listener());
      adapt(pin, index, findings);
      surveyed = !backlog.isBatchDone() && findings.widenings().isEmpty();
    } else if (evolve(pin, design.additions(target))) {
      countDetour();
    } else {
      try {
        write(pin, index, batch, target, conditions);
      } catch (RuntimeException e) {
        shrinkOnExpiry(e);
      }
    }
  }

  private void write(
      Pin pin, CursorIndex index, List<SourceFile> batch, Target target, Conditions conditions) {
    Stamp stamp = new Stamp(index.nextBatchTime(Instant.now()), firstSync);
    context.listener().started(stream.name(), Pass.LOADING, batch.size());
    try (Reading reading =
        context
            .reader()
            .read(
                batch,
                settings,
                target,
                stamp,
                read -> context.listener().advanced(stream.name(), read))) {
      Attempt attempt =
          new Attempt(
              batch, stamp, index, backlog.isRefresh(), new Findings(target, settings.limits()));
      BatchWriter.Outcome outcome =
          new BatchWriter(context.spark())
              .write(pin, reading.rows(), backlog.isRefresh(), () -> mayCommit(attempt, reading));
      switch (outcome) {
        case LANDED -> record(attempt, index, conditions);
        case UNCLEAN -> adapt(pin, index, attempt.findings());
        case OVERTAKEN ->
            throw new CommitFailedException("another writer changed %s first", pin.name());
      }
    }
  }

  private boolean mayCommit(Attempt attempt, Reading reading) {
    if (attempt.isJudged()) {
      return attempt.isClean();
    }
    attempt.judge(reading.reports());
    finished(Step.WRITE);
    boolean clean = attempt.isClean();
    if (clean) {
      attempt.announce(context.cursor(), tallies);
    }
    return clean;
  }

  /** The next round loads the table again, which brings fresh credentials, for half the work. */
  private void shrinkOnExpiry(RuntimeException failure) {
    if (!Lake.isExpiry(failure)) {
      throw failure;
    }
    if (!backlog.halve() && ++expiries > MAX_EXPIRIES) {
      throw Failure.needsPerson(
          "The credentials for the table's storage keep running out before %s is written. Give the job more or faster executors, or have the catalog's credentials last longer."
              .formatted(backlog.isRefresh() ? "the full refresh" : "one file"),
          failure);
    }
    context.listener().retrying(stream.name(), "the credentials for its storage ran out");
  }

  /** Gives the table what it needs whatever the files hold. Returns whether it had to change. */
  private boolean prepare(Pin pin, Target target) {
    SchemaDraft draft = new SchemaDraft(target);
    draft
        .contradiction()
        .ifPresent(
            problem -> {
              throw Failure.needsPerson(problem);
            });
    List<ColumnChange> changes = new ArrayList<>(TableDesign.ofTable(target, draft.changes()));
    changes.addAll(Tables.missingOwnColumns(pin.name(), target));
    return evolve(pin, changes);
  }

  private void record(Attempt attempt, CursorIndex index, Conditions conditions) {
    List<Entry> entries = new ArrayList<>(attempt.delivery().entries());
    if (backlog.isRefresh()) {
      entries.add(new Entry.Refreshed(attempt.time()));
      tallies.forgetRows();
      tallies.note("full refresh: these rows took the place of all that the table had");
    }
    tallies.settle(attempt.delivery());
    finished(Step.GATE);
    tallies.notes(attempt.findings().draft().settingsWithoutColumn());
    entries.addAll(attempt.findings().entries(index, conditions));
    context.cursor().record(index, entries);
    tallies.addEmpty(attempt.findings().empty());
    backlog.remove(attempt.batch());
    startBatch();
    finished(Step.RECORD);
  }

  /**
   * After a refusal: changes the schema for the good files, and takes the others out of the batch.
   */
  private void adapt(Pin pin, CursorIndex index, Findings findings) {
    countDetour();
    failIfTold(findings);
    if (!findings.widenings().isEmpty()) {
      widener.begin(pin, index, findings.draft().target(), findings.widenings(), design);
      return;
    }
    widener.freeze(findings.toRescue());
    List<ColumnChange> changes =
        TableDesign.ofTable(findings.draft().target(), findings.draft().changes());
    evolve(pin, changes);
    tallies.notes(findings.draft().notes());
    // The table may have been altered meanwhile, and a hold must not be tied to a schema it never
    // met.
    setAside(findings, index, (changes.isEmpty() ? pin.schema() : pin.table().schema()).columns());
  }

  /** Nothing is recorded, so the next run reads the same files and fails again. */
  private void failIfTold(Findings findings) {
    Map<SourceFile, Fault> bad = findings.held();
    if (settings.values().tolerance().onError() == Tolerance.OnError.FAIL && !bad.isEmpty()) {
      backlog.hold(bad);
      Map.Entry<SourceFile, Fault> first = bad.entrySet().iterator().next();
      throw Failure.needsPerson(
          "%s cannot be loaded, so nothing of the batch was (on_error: fail). %s%s: %s"
              .formatted(
                  Words.count(bad.size(), "file"),
                  first.getKey().url(),
                  first.getValue().line() == null ? "" : ", line " + first.getValue().line(),
                  first.getValue().reason()));
    }
  }

  private void countDetour() {
    if (++detours > MAX_DETOURS) {
      throw Failure.passing(
          "A batch was still not ready to load after %d tries, which is a fault in firn or the catalog. Nothing of it was loaded."
              .formatted(MAX_DETOURS));
    }
  }

  /** Returns whether there was anything to change. */
  private boolean evolve(Pin pin, List<ColumnChange> changes) {
    if (!changes.isEmpty()) {
      Tables.evolve(pin, changes);
      changes.forEach(change -> tallies.changed(change.describe(), context.lake(), pin));
    }
    return !changes.isEmpty();
  }

  private void setAside(Findings findings, CursorIndex index, List<NestedField> columns) {
    tallies.addHeld(findings.held().keySet(), index);
    context.cursor().record(index, findings.entries(index, Conditions.of(settings, columns)));
    // A full refresh keeps its empty files: if all are, it must still empty the table.
    if (!backlog.isRefresh() || columns.isEmpty()) {
      tallies.addEmpty(findings.empty());
      backlog.remove(findings.empty());
    }
    backlog.hold(findings.held());
    backlog.lookAgain(findings.changed());
    if (backlog.isBatchDone()) {
      startBatch();
    }
  }

  private void startBatch() {
    detours = 0;
    expiries = 0;
    surveyed = false;
    widener.startBatch();
  }

  private void finished(Step step) {
    context.listener().finished(stream.name(), step);
  }
}
