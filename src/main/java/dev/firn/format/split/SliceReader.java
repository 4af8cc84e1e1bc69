package dev.firn.format.split;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.firn.diagnostics.Failure;
import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.format.io.PrefixedByteRange;
import dev.firn.format.spi.BlockShare;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.FileUnavailableException;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Reads the rows of one slice of a file, which is the bytes from {@code start} up to {@code end}. A
 * large file is split into slices so that several tasks can read it in parallel.
 *
 * @param firstId the number from which the ids of the slice's rows count up. In Parquet and ORC, it
 *     is the number of rows before the slice. In text it is {@code start}: every row takes at least
 *     one byte, so the ids of different slices cannot overlap.
 * @param prefixLines the number of lines from the start of the file that are parsed before the
 *     slice, only to detect the file's encoding, dialect and header
 */
public record SliceReader(
    FileRowReader rows, long start, long end, long firstId, long prefixLines) {
  /** A file is split only if each row group or stripe takes at most this share of a task's heap. */
  private static final int BLOCKS_PER_TASK = 2;

  /**
   * Opens a reader on a slice. If the file turns out not to be splittable, the first slice reads
   * the whole file and the other slices are empty.
   *
   * @param setUp is called with the reader before its first row
   * @param taskMemory the heap that each task has, in bytes
   */
  public static SliceReader open(
      FileOpener source,
      FileSlice slice,
      ReadSettings settings,
      TargetSchema target,
      Consumer<FileRowReader> setUp,
      long taskMemory) {
    if (slice.isWhole() || !FileSlice.hasBlocks(slice.file(), settings)) {
      SliceReader opened = openBytes(source, slice, settings, target);
      setUp.accept(opened.rows);
      return opened;
    }
    FileRowReader rows = new FileRowReader(source, slice.file(), settings, target);
    BlockShare share = new BlockShare(slice.number(), slice.count(), taskMemory / BLOCKS_PER_TASK);
    setUp.accept(rows);
    rows.openShare(share);
    BlockShare.Range blocks = share.taken();
    long size = slice.file().size();
    if (blocks == null) {
      return new SliceReader(rows, 0, share.isFirst() ? size : 0, 0, 0);
    }
    // Each row group or stripe is in exactly one share, so the slice can report its nominal byte
    // range, and the driver's check that the slices leave no gap still applies.
    long end = slice.isLast() ? size : slice.next().nominalStart();
    return new SliceReader(rows, slice.nominalStart(), end, blocks.rowsBefore(), 0);
  }

  /**
   * Opens a whole file, or finds the record boundaries of a slice of text and opens that.
   * Neighbouring slices search the same bytes, and therefore agree on the boundary between them.
   */
  private static SliceReader openBytes(
      FileOpener source, FileSlice slice, ReadSettings settings, TargetSchema target) {
    SourceFile file = slice.file();
    try {
      Optional<FilePrefix> prefix =
          slice.isWhole() ? Optional.empty() : readPrefix(source, file, settings, target);
      if (prefix.isEmpty()) {
        return slice.number() == 0
            ? new SliceReader(
                new FileRowReader(source, file, settings, target), 0, file.size(), 0, 0)
            : empty(source, file, settings, target);
      }
      long start = slice.number() == 0 ? 0 : start(source, slice, settings);
      long end = slice.isLast() ? file.size() : start(source, slice.next(), settings);
      if (start < 0 || end < 0) {
        return empty(source, file, settings, target);
      }
      FilePrefix before = slice.number() == 0 ? new FilePrefix(new byte[0], 0, 0) : prefix.get();
      PrefixedByteRange range = new PrefixedByteRange(source, file, before.bytes(), start, end);
      FileRowReader rows = new FileRowReader(range, range.asFile(), settings, target);
      rows.skipRecords(before.records());
      return new SliceReader(rows, start, end, start, before.lines());
    } catch (FileChangedException | FileUnavailableException reportedWhenReadWhole) {
      return empty(source, file, settings, target);
    }
  }

  /**
   * Returns a reader without rows. Unless the first slice reads the whole file, the slices then
   * fail to cover the file. The driver detects that gap in {@link SliceReport#join}, and the file
   * is read again as a whole.
   */
  private static SliceReader empty(
      FileOpener source, SourceFile file, ReadSettings settings, TargetSchema target) {
    PrefixedByteRange empty = new PrefixedByteRange(source, file, new byte[0], 0, 0);
    return new SliceReader(new FileRowReader(empty, empty.asFile(), settings, target), 0, 0, 0, 0);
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
  private static long start(FileOpener source, FileSlice slice, ReadSettings settings) {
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

  /** Combines the report on the slice's rows with the slice's position in the file. */
  public SliceReport toSliceReport(FileReport report) {
    return new SliceReport(report, start, end, prefixLines, rows.lines() - prefixLines);
  }
}
