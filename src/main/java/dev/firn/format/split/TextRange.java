package dev.firn.format.split;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.firn.diagnostics.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The bytes of a slice of text, from {@code start} up to {@code end}. Neighbouring slices search
 * the same bytes, and therefore agree on the record boundary between them.
 *
 * @param prefix what must be parsed in front of the bytes
 */
record TextRange(FilePrefix prefix, long start, long end) {
  /**
   * Finds a slice's boundaries. Returns empty if the file's start shows that it cannot be split.
   */
  static Optional<TextRange> of(
      FileOpener source, FileSlice slice, ReadSettings settings, TargetSchema target) {
    boolean isFirst = slice.number() == 0;
    return readPrefix(source, slice.file(), settings, target)
        .map(
            prefix ->
                new TextRange(
                    isFirst ? new FilePrefix(new byte[0], 0, 0) : prefix,
                    isFirst ? 0 : findStart(source, slice, settings),
                    slice.isLast()
                        ? slice.file().size()
                        : findStart(source, slice.next(), settings)));
  }

  /** Returns whether a record boundary was found at each end. */
  boolean isFound() {
    return start >= 0 && end >= 0;
  }

  private static Optional<FilePrefix> readPrefix(
      FileOpener source, SourceFile file, ReadSettings settings, TargetSchema target) {
    byte[] bytes = read(source, file, 0, FilePrefix.MAX_SIZE);
    OptionalInt rest = boundary(bytes, Math.min(FilePrefix.MIN_SIZE, bytes.length), file, settings);
    return rest.isEmpty()
        ? Optional.empty()
        : FilePrefix.analyse(
            Arrays.copyOf(bytes, FilePrefix.MIN_SIZE + rest.getAsInt()),
            source,
            file,
            settings,
            target);
  }

  /** Returns the offset of the slice's first record, or -1 if no record boundary is found. */
  private static long findStart(FileOpener source, FileSlice slice, ReadSettings settings) {
    byte[] bytes = read(source, slice.file(), slice.nominalStart(), RecordBoundaryFinder.WINDOW);
    OptionalInt found = boundary(bytes, 0, slice.file(), settings);
    return found.isEmpty() ? -1 : slice.nominalStart() + found.getAsInt();
  }

  private static OptionalInt boundary(
      byte[] bytes, int from, SourceFile file, ReadSettings settings) {
    return new RecordBoundaryFinder(
            FileSlice.splittableFormat(file, settings).orElseThrow(), settings.csv())
        .firstRecordStart(new String(bytes, from, bytes.length - from, ISO_8859_1));
  }

  private static byte[] read(FileOpener source, SourceFile file, long offset, int length) {
    try (InputStream in = source.read(file, offset)) {
      return in.readNBytes(length);
    } catch (IOException e) {
      throw Failure.of(e);
    }
  }
}
