package dev.firn.sync.batch;

import dev.firn.diagnostics.Failure;
import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.read.BatchReader;
import dev.firn.read.BatchScan;
import dev.firn.read.BatchStamp;
import dev.firn.schema.ObservedConventions;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.schema.names.Header;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.RowChecks;
import dev.firn.schema.value.TypeNames;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.infer.BatchFindings;
import dev.firn.sync.infer.InferencePass;
import dev.firn.sync.infer.TableSchemaPlanner;
import dev.firn.sync.report.SyncListener;
import dev.firn.sync.state.StreamReporter;
import dev.firn.sync.state.TableState;
import dev.firn.write.TableRowOperations.Batch;
import dev.firn.write.UpsertHistory;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.unique.UniqueCheck;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads files without writing them, to find those that {@code checks} or {@code unique} will hold.
 * A held file must leave no mark on the table, so files are tried against the schema that they need
 * before the table gets it.
 */
public final class BatchTrial {
  /** The most changes to a schema, each of which reveals the next, that are tried in advance. */
  private static final int MAX_ROUNDS = 5;

  private final BatchReader reader;
  private final UniqueCheck unique;
  private final TableSchemaPlanner planner;
  private final BatchAttemptFactory attempts;
  private final ReadSettings settings;
  private final ColumnProjection projection;

  /** The last read in which no file failed, which need not be repeated. */
  private @Nullable Conditions passed;

  /** All that the result of a trial depends on. */
  private record Conditions(
      List<SourceFile> files,
      @Nullable Long snapshot,
      List<String> columns,
      Map<Header, String> headers,
      ObservedConventions conventions) {
    static Conditions of(List<SourceFile> files, Optional<PinnedTable> table, TargetSchema target) {
      return new Conditions(
          files,
          table.map(PinnedTable::head).orElse(null),
          Stream.concat(target.tableColumns().stream(), target.columns().stream())
              .map(column -> column.name() + " " + TypeNames.of(column.type()))
              .sorted()
              .toList(),
          target.headerMapping().columns(),
          target.conventions());
    }
  }

  /**
   * The result of a trial.
   *
   * @param findings what a write would have found, without regard to {@code unique}
   * @param failed the reports of the files to hold
   */
  record Result(BatchFindings findings, Map<SourceFile, FileReport> failed) {
    boolean hasPassed() {
      return failed.isEmpty() && findings.isClean();
    }
  }

  public BatchTrial(
      BatchReader reader,
      UniqueCheck unique,
      TableSchemaPlanner planner,
      BatchAttemptFactory attempts) {
    this.reader = reader;
    this.unique = unique;
    this.planner = planner;
    this.attempts = attempts;
    this.settings = attempts.settings().reading();
    this.projection = settings.values().projection();
  }

  private boolean canHold() {
    return projection.checks().has(RowChecks.OnFailure.HOLD) || UniqueCheck.isNeeded(projection);
  }

  /** Tries a batch that is about to be written, if the write itself cannot check it. */
  Result beforeWrite(TableState state, TargetSchema target, List<SourceFile> files) {
    return UniqueCheck.isNeeded(projection) ? run(state, target, files) : nothingFound(target);
  }

  /** Returns the files to hold before a table is created for them. */
  Map<SourceFile, FileReport> beforeCreation(
      TableState state, SchemaPlanner draft, TargetSchema target, List<SourceFile> files) {
    return canHold() ? toHold(state, draft, target, run(state, target, files)) : Map.of();
  }

  /**
   * Returns the files that have failed a trial, except those that fail only because another has
   * made a new column a string. Those are tried again once that file has no say in the type.
   */
  private Map<SourceFile, FileReport> toHold(
      TableState state, SchemaPlanner draft, TargetSchema target, Result trial) {
    Map<String, Type> likely = draft.typesWithoutOutliers();
    if (trial.findings().held().size() < 2 || likely.isEmpty()) {
      return trial.failed();
    }
    TargetSchema typed = target.withWidenedColumns(likely);
    try {
      attempts.rows().requireUsableExpressions(settings, typed);
    } catch (Failure needsStrings) {
      return trial.failed();
    }
    BatchFindings second = run(state, typed, List.copyOf(trial.failed().keySet())).findings();
    Set<SourceFile> atFault = new HashSet<>(second.needingChanges());
    atFault.addAll(second.held().keySet());
    Map<SourceFile, FileReport> held = new LinkedHashMap<>(trial.failed());
    held.keySet().retainAll(atFault);
    return held.isEmpty() ? trial.failed() : held;
  }

  /**
   * Returns the files to hold before the table is changed for these findings. Throws if a check
   * cannot be used with the changed table.
   *
   * @param frozen the columns that cannot be widened
   */
  Map<SourceFile, FileReport> beforeChange(
      TableState state,
      List<SourceFile> batch,
      BatchFindings first,
      Map<String, HoldReason> frozen) {
    if (projection.checks().conditions().isEmpty() && projection.checks().unique().isEmpty()) {
      return Map.of();
    }
    List<SourceFile> files = new ArrayList<>(batch);
    // A file's fate depends on other files only through unique and deliveries.
    if (!UniqueCheck.isNeeded(projection) && attempts.settings().delivery() == null) {
      files.retainAll(first.needingChanges());
    }
    BatchFindings findings = first;
    for (int round = 0; round < MAX_ROUNDS && findings.changesSchema(); round++) {
      files.removeAll(findings.held().keySet());
      files.removeAll(Set.copyOf(findings.changed()));
      TargetSchema target = planner.afterChanges(findings, frozen);
      if (!findings.widenings().isEmpty() && planner.awaitsTypes(target)) {
        // The column that a setting names may be in a file that did not fit so far.
        StreamReporter reporter = attempts.reporter();
        findings = InferencePass.run(reader, reporter.stream(), files, target, reporter.listener());
        if (findings.changesSchema()) {
          continue;
        }
      }
      target = target.withAddedColumns(planner.additions(target));
      attempts.rows().requireUsableExpressions(settings, target);
      if (!canHold() || files.isEmpty()) {
        break;
      }
      Result result = run(state, target, List.copyOf(files));
      if (!result.failed().isEmpty()) {
        return toHold(state, findings.draft(), target, result);
      }
      findings = result.findings();
    }
    return Map.of();
  }

  /** Notes that a write has read these files against a table that does not exist yet. */
  void wrote(TargetSchema target, List<SourceFile> files, List<FileReport> reports) {
    if (canHold()
        && reports.stream()
            .allMatch(report -> report instanceof FileReport.Read read && read.complete())) {
      passed = Conditions.of(files, Optional.empty(), target);
    }
  }

  void committed(Batch batch) {
    unique.committed(attempts.reporter().stream(), batch);
  }

  private Result nothingFound(TargetSchema target) {
    return new Result(new BatchFindings(target, settings.limits()), Map.of());
  }

  private Result run(TableState state, TargetSchema target, List<SourceFile> files) {
    if (Conditions.of(files, state.pinned(), target).equals(passed)) {
      return nothingFound(target);
    }
    Optional<Result> result = Optional.empty();
    while (result.isEmpty()) {
      result = new Read(state, target, files).run();
    }
    return result.get();
  }

  /** One read of the files. */
  private final class Read implements UniqueCheck.Candidates {
    private final TableState state;
    private final TargetSchema target;
    private final List<SourceFile> files;
    private final BatchStamp stamp;
    private final BatchFindings findings;
    private final TargetSchema readAgainst;
    private final BatchScan scan;

    Read(TableState state, TargetSchema target, List<SourceFile> files) {
      this.state = state;
      this.target = target;
      this.files = files;
      this.stamp =
          new BatchStamp(
              state.index().nextBatchTime(attempts.clock().instant()), attempts.firstSync());
      this.findings = new BatchFindings(target, settings.limits());
      this.readAgainst = UniqueCheck.isNeeded(projection) ? UniqueCheck.withPlaces(target) : target;
      this.scan =
          reader.read(
              files,
              settings,
              readAgainst,
              stamp,
              attempts.reporter().started(SyncListener.Pass.PROFILING, files.size()));
    }

    /** Returns empty if a file must be read again as a whole. */
    Optional<Result> run() {
      Map<SourceFile, FileReport> failed = new LinkedHashMap<>();
      boolean isJudged;
      try (scan) {
        if (UniqueCheck.isNeeded(projection)) {
          unique
              .run(attempts.reporter().stream(), state.pinned(), readAgainst, scan, this)
              .forEach((file, reason) -> failed.put(file, new FileReport.Bad(reason)));
          isJudged = findings.isClean();
        } else {
          scan.discard();
          wereReadCleanly();
          isJudged =
              scan.reports().stream()
                  .noneMatch(report -> report instanceof FileReport.Read read && !read.complete());
        }
        if (reader.mustReadAgain(scan)) {
          return Optional.empty();
        }
        Iterator<FileReport> reports = scan.reports().iterator();
        for (SourceFile file : files) {
          if (reports.next() instanceof FileReport.Bad bad) {
            failed.put(file, bad);
          }
        }
      }
      if (isJudged) {
        passed = Conditions.of(loading(failed.keySet()), state.pinned(), target);
      }
      return Optional.of(new Result(findings, failed));
    }

    @Override
    public boolean wereReadCleanly() {
      if (!scan.badlySplitFiles().isEmpty()) {
        return false;
      }
      findings.add(files, scan.reports());
      return findings.isClean();
    }

    private List<SourceFile> loading(Set<SourceFile> held) {
      Set<SourceFile> others = attempts.deliveries().heldWith(held).keySet();
      return files.stream().filter(file -> !held.contains(file) && !others.contains(file)).toList();
    }

    @Override
    public Batch without(Set<SourceFile> held) {
      List<SourceFile> left = loading(held);
      return state.pinned().isEmpty() || attempts.fullRefresh()
          ? new Batch(left, settings, target, stamp, true, Set.of(), UpsertHistory.NONE, null)
          : attempts
              .create(new NextStep.Write(state.pinned().get(), target, left), state.index(), stamp)
              .batch();
    }
  }
}
