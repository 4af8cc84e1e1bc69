package dev.firn.format.split;

import dev.firn.diagnostics.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.FileUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The place of a slice among the lines of its file, which the slice's rows need for {@code
 * _source_line}. It comes from counting line endings in the bytes, before any slice is parsed. The
 * {@link SliceReader} confirms the count.
 *
 * @param before the number of lines in the file's earlier slices
 * @param within the number of lines in the slice; 0 for the last slice, which is never counted
 */
public record SliceLines(long before, long within) implements Serializable {
  private static final int BUFFER_SIZE = 64 * 1024;

  /** Returns whether a later slice depends on this one's lines. Footers give row numbers. */
  public static boolean mustCount(FileSlice slice, ReadSettings settings) {
    return !slice.isLast() && !FileSlice.hasBlocks(slice.file(), settings);
  }

  /**
   * Counts the line endings in a slice of text. Returns 0 if the slice cannot be read by itself,
   * which reading its rows will show too.
   */
  public static long count(
      FileOpener source, FileSlice slice, ReadSettings settings, TargetSchema target) {
    try {
      TextRange range = TextRange.of(source, slice, settings, target).orElse(null);
      if (range == null || !range.isFound()) {
        return 0;
      }
      try (InputStream in = source.read(slice.file(), range.start())) {
        return countLineEndings(in, range.end() - range.start());
      }
    } catch (FileChangedException | FileUnavailableException reportedByTheRead) {
      return 0;
    } catch (IOException e) {
      throw Failure.of(e);
    }
  }

  private static long countLineEndings(InputStream in, long length) throws IOException {
    byte[] buffer = new byte[BUFFER_SIZE];
    long endings = 0;
    byte previous = 0;
    for (long left = length; left > 0; left -= buffer.length) {
      int count = in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
      for (int i = 0; i < count; i++) {
        byte next = buffer[i];
        if (next == '\r' || (next == '\n' && previous != '\r')) {
          endings++;
        }
        previous = next;
      }
    }
    return endings;
  }

  /**
   * Returns a batch's slices, each with its lines if it is a part of a text.
   *
   * @param counts gives the result of {@link #count} for each slice that {@link #mustCount}
   */
  public static List<FileSlice> addTo(
      List<FileSlice> slices, ReadSettings settings, ToLongFunction<FileSlice> counts) {
    List<FileSlice> placed = new ArrayList<>();
    long before = 0;
    for (FileSlice slice : slices) {
      long within = mustCount(slice, settings) ? counts.applyAsLong(slice) : 0;
      placed.add(
          slice.isWhole() || FileSlice.hasBlocks(slice.file(), settings)
              ? slice
              : new FileSlice(
                  slice.file(), slice.number(), slice.count(), new SliceLines(before, within)));
      before = slice.isLast() ? 0 : before + within;
    }
    return placed;
  }
}
