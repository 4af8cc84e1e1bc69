package dev.firn.format;

import static java.util.Objects.requireNonNull;

import dev.firn.diagnostics.Failure;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.ColumnContext;
import dev.firn.schema.infer.FileFindings;
import dev.firn.schema.infer.HoldAdvisor;
import dev.firn.schema.names.Header;
import dev.firn.schema.rules.Convention;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file a second time, independently of the reader that produces the rows.
 *
 * <p>When a value such as 04/05/2031 or 1,234 is ambiguous, this reader searches the file for a
 * value that proves the date order or the decimal mark. The search starts only on demand and stops
 * as soon as it has an answer. If a value causes the file to be held, this class also reads the
 * file again to find settings under which it would load.
 */
final class LookaheadReader implements Closeable {
  private final FileOpener source;
  private final SourceFile file;
  private final ReadSettings settings;
  private final TargetSchema target;
  private final Unpacker unpacker;
  private @Nullable EntryReader entry;
  private int entryNumber;
  private boolean ended;

  LookaheadReader(FileOpener source, SourceFile file, ReadSettings settings, TargetSchema target) {
    this.source = source;
    this.file = file;
    this.settings = settings;
    this.target = target;
    this.unpacker = new Unpacker(source, file, settings, note -> {});
  }

  /**
   * Returns the look-ahead for one entry of an archive. Entries are numbered from 1 and must be
   * searched in ascending order. A file that is not an archive is entry 1. If a search meets a
   * problem further down the file, the search throws that problem, even though the main reader has
   * not reached it yet.
   */
  ColumnContext.Lookahead forEntry(int number) {
    return new ColumnContext.Lookahead() {
      @Override
      public ColumnContext.@Nullable Proof proof(Header header, Convention convention) {
        return readUntil(number, read -> read.provedConvention(header, convention) != null)
            .provedConvention(header, convention);
      }

      @Override
      public Map<String, Set<Convention>> marks() {
        return readUntil(number, read -> false).provedDecimalMarks();
      }
    };
  }

  /**
   * Adds advice to the results of profiling the file's columns. If a value causes the file to be
   * held, the advice names the settings under which the file would load.
   */
  FileFindings withAdvice(FileFindings findings) {
    return new HoldAdvisor(target, new TrialRead(source, file, settings)::firstHoldReason)
        .advise(findings);
  }

  private RecordBuilder readUntil(int number, Predicate<RecordBuilder> enough) {
    try {
      EntryReader open = advanceTo(number);
      while (!ended && !enough.test(open.builder())) {
        ended = !open.next();
      }
      return open.builder();
    } catch (IOException e) {
      throw Failure.of(e);
    }
  }

  private EntryReader advanceTo(int wanted) throws IOException {
    while (entryNumber < wanted) {
      IOUtils.closeQuietly(entry);
      entry = null;
      OpenFile openFile = requireNonNull(unpacker.next());
      if (++entryNumber == wanted) {
        entry =
            new EntryReader(
                openFile, new RecordBuilder(target, file, openFile, null), source, file);
        ended = false;
      }
    }
    return requireNonNull(entry);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(entry);
    unpacker.close();
  }
}
