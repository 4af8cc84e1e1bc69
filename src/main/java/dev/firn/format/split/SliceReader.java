package dev.firn.format.split;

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
import java.io.InputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one slice of a file, which is the bytes from {@code start} up to {@code end}. A
 * large file is split into slices so that several tasks can read it in parallel.
 *
 * @param firstId the number from which the ids of the slice's rows count up. In Parquet and ORC, it
 *     is the number of rows before the slice. In text it is {@code start}: every row takes at least
 *     one byte, so the ids of different slices cannot overlap.
 * @param prefixLines the number of lines from the start of the file that are parsed before the
 *     slice, only to detect the file's encoding, dialect and header
 * @param countedLines the number of lines on which later slices base their line numbers, or null if
 *     none does
 */
public record SliceReader(
    FileRowReader rows,
    long start,
    long end,
    long firstId,
    long prefixLines,
    @Nullable Long countedLines) {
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
      return new SliceReader(rows, 0, share.isFirst() ? size : 0, 0, 0, null);
    }
    // Each row group or stripe is in exactly one share, so the slice can report its nominal byte
    // range, and the driver's check that the slices leave no gap still applies.
    long end = slice.isLast() ? size : slice.next().nominalStart();
    return new SliceReader(rows, slice.nominalStart(), end, blocks.rowsBefore(), 0, null);
  }

  /** Opens a whole file, or finds the record boundaries of a slice of text and opens that. */
  private static SliceReader openBytes(
      FileOpener source, FileSlice slice, ReadSettings settings, TargetSchema target) {
    SourceFile file = slice.file();
    TextRange text;
    try {
      text = slice.isWhole() ? null : TextRange.of(source, slice, settings, target).orElse(null);
    } catch (FileChangedException | FileUnavailableException e) {
      return new SliceReader(
          new FileRowReader(new Unreadable(source, e), file, settings, target), 0, 0, 0, 0, null);
    }
    if (text == null && slice.number() == 0) {
      return new SliceReader(
          new FileRowReader(source, file, settings, target), 0, file.size(), 0, 0, null);
    }
    if (text == null || !text.isFound()) {
      return empty(source, file, settings, target);
    }
    FilePrefix prefix = text.prefix();
    SliceLines lines = slice.lines();
    PrefixedByteRange range =
        new PrefixedByteRange(source, file, prefix.bytes(), text.start(), text.end());
    FileRowReader rows = new FileRowReader(range, range.asFile(), settings, target);
    rows.skipRecords(prefix.records());
    if (lines != null) {
      rows.shiftLines(lines.before() - prefix.lines());
    }
    return new SliceReader(
        rows,
        text.start(),
        text.end(),
        text.start(),
        prefix.lines(),
        lines == null || slice.isLast() ? null : Long.valueOf(lines.within()));
  }

  /** Fails as the search for a slice's boundaries did, so that the slice's report says why. */
  private record Unreadable(FileOpener source, RuntimeException cause) implements FileOpener {
    @Override
    public InputStream read(SourceFile file, long offset) {
      throw cause;
    }

    @Override
    public String relativePath(SourceFile file) {
      return source.relativePath(file);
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
    return new SliceReader(
        new FileRowReader(empty, empty.asFile(), settings, target), 0, 0, 0, 0, null);
  }

  /**
   * Combines the report on the slice's rows with the slice's position in the file. If the slice's
   * lines were miscounted, the report makes {@link SliceReport#join} return empty.
   */
  public SliceReport toSliceReport(FileReport report) {
    long lines = rows.lines() - prefixLines;
    return report instanceof FileReport.Read && countedLines != null && countedLines != lines
        ? SliceReport.UNREAD
        : new SliceReport(report, start, end, prefixLines, lines);
  }
}
