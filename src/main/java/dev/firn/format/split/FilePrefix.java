package dev.firn.format.split;

import dev.firn.format.EntryReader;
import dev.firn.format.Unpacker;
import dev.firn.format.io.PrefixedByteRange;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.util.Optional;

/**
 * The start of a file: any titles, the header and the first records. A large file is split into
 * byte ranges, called slices, that are read in parallel. Every slice but the first is parsed with
 * this prefix in front of it, so that the slice gets the same encoding, dialect and header as the
 * whole file would.
 */
@SuppressWarnings("ArrayRecordComponent") // Prefixes are never compared.
record FilePrefix(byte[] bytes, long records, long lines) {
  /** A prefix ends at the first record boundary after this many bytes. */
  static final int MIN_SIZE = 512 * 1024;

  static final int MAX_SIZE = MIN_SIZE + RecordBoundaryFinder.WINDOW;

  /**
   * Parses a candidate prefix and counts its records and lines. Returns empty unless the bytes are
   * complete records of uncompressed text, and the format, dialect and header were detected before
   * the end of the bytes was reached.
   */
  static Optional<FilePrefix> analyse(
      byte[] bytes,
      FileOpener source,
      SourceFile file,
      ReadSettings settings,
      TargetSchema target) {
    PrefixedByteRange range = new PrefixedByteRange(source, file, bytes, 0, 0);
    try (Unpacker unpacker = new Unpacker(range, range.asFile(), settings, note -> {})) {
      OpenFile openFile = unpacker.next();
      if (openFile == null || !openFile.isSplittable()) {
        return Optional.empty();
      }
      RecordBuilder builder = new RecordBuilder(target, file, openFile, null);
      try (EntryReader entry = new EntryReader(openFile, builder, source, file)) {
        boolean more = entry.next();
        boolean sufficient =
            more
                && openFile.decompressionLimit().stored() < bytes.length
                && FileSlice.splittableFormat(file, settings)
                    .orElseThrow()
                    .name()
                    .equals(entry.format());
        if (!sufficient) {
          return Optional.empty();
        }
        while (more) {
          more = entry.next();
        }
        return Optional.of(new FilePrefix(bytes, builder.records(), openFile.lines()));
      }
    } catch (IOException | RuntimeException | StackOverflowError notRecords) {
      return Optional.empty(); // Reading the whole file will report any real problem.
    }
  }
}
