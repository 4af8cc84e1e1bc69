package dev.firn.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.firn.job.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Target;
import dev.firn.source.Contents;
import dev.firn.source.FileChanged;
import dev.firn.source.FileUnavailable;
import dev.firn.source.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The rows of a piece, which lie between two offsets of its file.
 *
 * @param headLines how many lines of the file's head are read before them
 */
public record PieceRows(FileRows rows, long start, long end, long headLines) {
  /** Finds the piece's ends. Its neighbours look at the same bytes, and so find the same. */
  public static PieceRows open(Contents source, Piece piece, ReadSettings settings, Target target) {
    SourceFile file = piece.file();
    try {
      Optional<Head> head =
          piece.isWhole() ? Optional.empty() : head(source, file, settings, target);
      if (head.isEmpty()) {
        return piece.number() == 0
            ? new PieceRows(new FileRows(source, file, settings, target), 0, file.size(), 0)
            : nothing(source, file, settings, target);
      }
      long start = piece.number() == 0 ? 0 : start(source, piece, settings);
      long end = piece.isLast() ? file.size() : start(source, piece.next(), settings);
      if (start < 0 || end < 0) {
        return nothing(source, file, settings, target);
      }
      Head before = piece.number() == 0 ? new Head(new byte[0], 0, 0) : head.get();
      Excerpt excerpt = new Excerpt(source, file, before.bytes(), start, end);
      FileRows rows = new FileRows(excerpt, excerpt.asFile(), settings, target);
      rows.passOver(before.records());
      return new PieceRows(rows, start, end, before.lines());
    } catch (FileChanged | FileUnavailable toldWhenReadWhole) {
      return nothing(source, file, settings, target);
    }
  }

  /** Unless the first piece has read everything, this leaves a gap, which the join will find. */
  private static PieceRows nothing(
      Contents source, SourceFile file, ReadSettings settings, Target target) {
    Excerpt empty = new Excerpt(source, file, new byte[0], 0, 0);
    return new PieceRows(new FileRows(empty, empty.asFile(), settings, target), 0, 0, 0);
  }

  private static Optional<Head> head(
      Contents source, SourceFile file, ReadSettings settings, Target target) {
    byte[] bytes = read(source, file, 0, Head.REACH);
    OptionalInt rest = boundary(bytes, Math.min(Head.SIZE, bytes.length), file, settings);
    return rest.isEmpty()
        ? Optional.empty()
        : Head.study(
            Arrays.copyOf(bytes, Head.SIZE + rest.getAsInt()), source, file, settings, target);
  }

  /** Negative if no record seems to start there. */
  private static long start(Contents source, Piece piece, ReadSettings settings) {
    byte[] bytes = read(source, piece.file(), piece.from(), Boundaries.WINDOW);
    OptionalInt found = boundary(bytes, 0, piece.file(), settings);
    return found.isEmpty() ? -1 : piece.from() + found.getAsInt();
  }

  private static OptionalInt boundary(
      byte[] bytes, int from, SourceFile file, ReadSettings settings) {
    return new Boundaries(Piece.format(file, settings).orElseThrow(), settings.csv())
        .first(new String(bytes, from, bytes.length - from, ISO_8859_1));
  }

  private static byte[] read(Contents source, SourceFile file, long offset, int length) {
    try (InputStream in = source.read(file, offset)) {
      return in.readNBytes(length);
    } catch (IOException e) {
      throw Failure.of(e);
    }
  }

  /** Places a report on the rows in their file. */
  public PieceReport place(FileReport report) {
    return new PieceReport(report, start, end, headLines, rows.lines() - headLines);
  }
}
