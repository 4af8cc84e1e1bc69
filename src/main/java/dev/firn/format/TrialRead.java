package dev.firn.format;

import dev.firn.diagnostics.Failure;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.HoldAdvisor;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads a file again with changed settings for its values, such as another column type or date
 * order, to find out whether the file would load with those settings. The rows are discarded.
 */
record TrialRead(FileOpener source, SourceFile file, ReadSettings settings) {

  /**
   * Returns the first reason for which the file would be held, or empty if the file would load. A
   * failure of the storage is thrown.
   */
  Optional<HoldReason> firstHoldReason(TargetSchema target) {
    try (Unpacker unpacker = new Unpacker(source, file, settings, note -> {});
        LookaheadReader lookahead = new LookaheadReader(source, file, settings, target)) {
      int number = 0;
      for (OpenFile openFile = unpacker.next(); openFile != null; openFile = unpacker.next()) {
        RecordBuilder builder =
            new RecordBuilder(target, file, openFile, lookahead.forEntry(++number));
        Optional<HoldReason> reason = firstHoldReason(openFile, builder);
        if (reason.isPresent()) {
          return reason;
        }
      }
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      if (BadFileException.findKnownCause(e) instanceof BadFileException bad) {
        return Optional.of(bad.holdReason());
      }
      throw Failure.of(e);
    }
  }

  private Optional<HoldReason> firstHoldReason(OpenFile openFile, RecordBuilder builder)
      throws IOException {
    try (EntryReader entry = new EntryReader(openFile, builder, source, file)) {
      while (!builder.isCertainToBeHeld() && entry.next()) {
        builder.finishRecord();
      }
      return HoldAdvisor.blockingMismatch(entry.findings(), builder.target());
    }
  }
}
