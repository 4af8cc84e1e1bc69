package dev.firn.sync.batch;

import static java.util.Objects.requireNonNull;

import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.UnpublishedTable;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.SettingsFingerprint;
import dev.firn.cursor.TableKey;
import dev.firn.diagnostics.Failure;
import dev.firn.format.FileReport;
import dev.firn.job.StreamSettings;
import dev.firn.read.BatchReader;
import dev.firn.read.GuessCheck;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.infer.SampleInference;
import dev.firn.sync.report.SyncListener;
import dev.firn.sync.state.PendingFiles;
import dev.firn.sync.state.TableState;
import dev.firn.write.DataFileWriter;
import dev.firn.write.TableRowOperations;
import dev.firn.write.Tables;
import dev.firn.write.commit.CommitRetries;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.commit.WriteOutcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Creates a table and loads its first batch with one read of the files, if a guess at its columns
 * turns out to be right.
 *
 * <p>The columns are guessed from a sample, and the batch is written to an {@link
 * UnpublishedTable}. The same read makes the reports that an inference pass would make. Before the
 * commit, {@link SchemaEvolution#createTable} gets those reports, and creates the table as it would
 * after that pass. The written rows are committed only if that leads to exactly the schema that
 * they were read against, so the guess never affects the result.
 */
final class SinglePassLoad implements TableRowOperations.CommitHooks {
  private final SchemaEvolution schema;
  private final BatchAttemptFactory attempts;
  private final PendingFiles files;
  private final TableState state;
  private final List<SourceFile> batch;
  private final GuessCheck check;

  private @Nullable Guess guess;
  private Runnable reportWriter = () -> {};

  private boolean hasInferred;
  private boolean created;
  private @Nullable RuntimeException creationFailure;
  private boolean published;

  /** The attempt that commits the written rows; null unless the guess has been confirmed. */
  private @Nullable BatchAttempt confirmed;

  private record Guess(
      List<ColumnChange> columns,
      UnpublishedTable table,
      PinnedTable pinned,
      CursorIndex index,
      TableRowOperations.Batch write) {}

  SinglePassLoad(
      SchemaEvolution schema,
      BatchAttemptFactory attempts,
      TableState state,
      List<SourceFile> batch) {
    this.schema = schema;
    this.attempts = attempts;
    this.files = schema.files();
    this.state = state;
    this.batch = batch;
    this.check = new GuessCheck(schema.targetWithoutTable(state.index()));
  }

  /**
   * Returns whether the batch has all pending files, and is large enough for a guess to save time.
   */
  boolean isWorthTrying() {
    Long least = schema.stream().settings().singlePassFrom();
    files.dropResolved(state);
    return least != null
        && UnpublishedTable.isOfferedBy(schema.namespace())
        && batch.stream().mapToLong(SourceFile::size).sum() >= least
        && files.remaining().toList().equals(batch);
  }

  /**
   * Creates the table if any file can be loaded, and returns whether the batch is also committed
   * and recorded.
   */
  boolean run(BatchReader reader) {
    WriteOutcome written = WriteOutcome.REJECTED;
    try {
      written =
          SampleInference.run(reader, batch, attempts.settings().reading(), check.withoutTable())
              .map(this::write)
              .orElse(WriteOutcome.REJECTED);
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      if (confirmed != null) {
        confirmed.withdrawIfRefused(e);
        throw e;
      }
      if (Thread.currentThread().isInterrupted() || Failure.has(e, CancellationException.class)) {
        throw e;
      }
      // The guess may be to blame. If it is not, two passes fail in the same way.
    }
    if (creationFailure != null) {
      throw creationFailure;
    }
    if (confirmed != null && written == WriteOutcome.CONFLICT) {
      throw CommitRetries.conflict(requireNonNull(guess).pinned());
    }
    if (confirmed != null && written == WriteOutcome.COMMITTED) {
      SettingsFingerprint fingerprint =
          SettingsFingerprint.of(
              attempts.settings().reading(), Optional.of(requireNonNull(guess).pinned()));
      files.committed(confirmed.batch().files(), confirmed.record(fingerprint, files.deliveries()));
      schema.reporter().finished(SyncListener.Step.RECORD);
      return true;
    }
    if (!hasInferred) {
      createTable(schema::create);
    }
    return false;
  }

  boolean hasCreatedTable() {
    return created;
  }

  private WriteOutcome write(SchemaPlanner sample) {
    StreamSettings settings = attempts.settings();
    String name = schema.stream().table();
    List<ColumnChange> columns = schema.columnsOfNewTable(sample);
    try (UnpublishedTable table =
        Tables.prepare(
            schema.namespace(), name, columns, settings.layout(), settings.reading().values())) {
      CatalogTable unpublished = table.table();
      PinnedTable pinned = new PinnedTable(name, unpublished, unpublished.operations().current());
      CursorIndex index = schema.cursor().read(new TableKey(name, pinned.uuid()), null);
      TargetSchema target =
          schema.planner().target(pinned, sample, schema.widener().frozen(pinned));
      TableRowOperations.Batch write =
          attempts.create(new NextStep.Write(pinned, target, batch), index).batch();
      if (!schema.trial().beforeWrite(state, target, batch).hasPassed()) {
        return WriteOutcome.REJECTED;
      }
      guess = new Guess(columns, table, pinned, index, write);
      return schema
          .rows()
          .write(
              pinned,
              write.checking(check),
              this,
              schema.reporter().started(SyncListener.Pass.LOADING, batch.size()));
    }
  }

  @Override
  public void writing(DataFileWriter writer, Optional<String> whyNotFirn) {
    reportWriter = () -> requireNonNull(confirmed).writing(writer, whyNotFirn);
  }

  @Override
  public boolean accepts(List<FileReport> reports) {
    if (!hasInferred) {
      try {
        confirm(requireNonNull(guess), reports);
      } catch (RuntimeException e) {
        // It is thrown after the write has deleted its files, and without Spark's wrapping.
        creationFailure = e;
      }
    }
    if (confirmed == null) {
      return false;
    }
    Set<SourceFile> kept = new HashSet<>(confirmed.batch().files());
    List<FileReport> ofKept = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      if (kept.contains(batch.get(i))) {
        ofKept.add(reports.get(i));
      }
    }
    return confirmed.accepts(ofKept);
  }

  /** Creates the table, and sets {@link #confirmed} if a second pass would write the same rows. */
  private void confirm(Guess guessed, List<FileReport> reports) {
    schema.trial().wrote(guessed.write().target(), batch, reports);
    createTable(
        columns -> {
          Optional<CatalogTable> table =
              columns.equals(guessed.columns()) ? guessed.table().publish() : Optional.empty();
          published = table.isPresent();
          return table.orElseGet(() -> schema.create(columns));
        });
    if (!published || batch.stream().anyMatch(files.held()::containsKey)) {
      return;
    }
    List<SourceFile> remaining = files.remaining().toList();
    CursorIndex index = schema.cursor().read(guessed.index().table(), guessed.index());
    TargetSchema target = schema.target(guessed.pinned(), index);
    if (!target.hasSameColumnsAndConventions(guessed.write().target())
        || !remaining.equals(withoutEmptyFiles(Set.copyOf(remaining), reports))) {
      return;
    }
    BatchAttempt attempt =
        attempts.create(
            new NextStep.Write(guessed.pinned(), target, remaining),
            index,
            guessed.write().stamp());
    if (attempt.batch().replaced().equals(guessed.write().replaced())) {
      confirmed = attempt;
      reportWriter.run();
    }
  }

  /** Returns the batch without the files that have no records and are no longer pending. */
  private List<SourceFile> withoutEmptyFiles(Set<SourceFile> pending, List<FileReport> reports) {
    List<SourceFile> left = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      boolean empty = reports.get(i) instanceof FileReport.Read read && read.records() == 0;
      if (!empty || pending.contains(batch.get(i))) {
        left.add(batch.get(i));
      }
    }
    return left;
  }

  private void createTable(SchemaEvolution.TableCreator creator) {
    hasInferred = true;
    created = schema.createTable(state, check.inferred(), creator);
    if (created) {
      UnpublishedTable.dropScratchTables(schema.namespace(), schema.stream().table());
    }
  }

  @Override
  public void announce(long snapshot) {
    requireNonNull(confirmed).announce(snapshot);
  }
}
