package dev.firn.format;

import static java.util.Objects.requireNonNull;

import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.ShadowColumns;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.CatalogTypeCheck;
import dev.firn.schema.infer.FileFindings;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.Closeable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes the report that an inference pass would make on a file, while a {@link FileRowReader} reads
 * that file for a table whose columns were guessed. If the two reads might differ, there is no
 * report.
 */
final class ShadowInference implements Closeable {
  private final TargetSchema withoutTable;
  private final LookaheadReader lookahead;
  private final EntryFindings findings = new EntryFindings();
  private @Nullable ShadowColumns columns;
  private boolean exact = true;

  ShadowInference(
      FileOpener source, SourceFile file, ReadSettings settings, TargetSchema withoutTable) {
    this.withoutTable = withoutTable;
    this.lookahead = new LookaheadReader(source, file, settings, withoutTable);
  }

  /** Follows the values of an entry, which is numbered from 1. */
  void startEntry(RecordBuilder builder, int number) {
    columns = builder.addShadows(withoutTable, lookahead.forEntry(number));
  }

  /** Returns whether the current entry has so far been read as an inference pass would read it. */
  boolean isExact(RecordBuilder builder) {
    return requireNonNull(columns).areExact() && !builder.formatDependsOnTable();
  }

  void finishEntry(RecordBuilder builder, @Nullable String name) {
    exact &= isExact(builder);
    if (exact && builder.records() > 0) {
      FileFindings entry = new FileFindings(List.of(requireNonNull(columns).findings(name)));
      exact = entry.firstMismatch().isEmpty();
      findings.add(entry);
    }
  }

  /** Returns the inference pass's report, given the report of the read that was followed. */
  Optional<FileReport.Read> report(FileReport.Read followed) {
    FileFindings all = findings.all();
    return exact
            && new CatalogTypeCheck(withoutTable, withoutTable.columnLimits()).admit(all).isEmpty()
        ? Optional.of(
            new FileReport.Read(
                followed.formats(), followed.records(), false, all, followed.notes()))
        : Optional.empty();
  }

  @Override
  public void close() {
    lookahead.close();
  }
}
