package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.schema.Target;
import dev.firn.source.Contents;
import dev.firn.source.SourceFile;
import java.io.IOException;
import java.util.Optional;

/**
 * The first records of a file, with all that stands above them. Each piece is read behind these, so
 * it gets the encoding, dialect and header that the whole file would.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Head(byte[] bytes, long records, long lines) {
  /** A head ends at the first boundary after this. */
  static final int SIZE = 512 * 1024;

  static final int REACH = SIZE + Boundaries.WINDOW;

  /** Empty unless the bytes are whole records of plain text, and alone settle how to read it. */
  static Optional<Head> study(
      byte[] bytes, Contents source, SourceFile file, ReadSettings settings, Target target) {
    Excerpt excerpt = new Excerpt(source, file, bytes, 0, 0);
    try (Unpacker unpacker = new Unpacker(excerpt, excerpt.asFile(), settings, note -> {})) {
      Content content = unpacker.next();
      if (content == null || !content.isCuttable()) {
        return Optional.empty();
      }
      Columns columns = new Columns(target, file, content, null);
      try (Part part = new Part(content, columns, source.relativePath(file))) {
        boolean more = part.next();
        boolean settled =
            more
                && content.expansion().stored() < bytes.length
                && Piece.format(file, settings).orElseThrow().name().equals(part.format());
        while (settled && more) {
          more = part.next();
        }
        return Optional.of(new Head(bytes, columns.records(), content.lines()))
            .filter(unused -> settled);
      }
    } catch (IOException | RuntimeException | StackOverflowError notRecords) {
      return Optional.empty(); // Reading the whole file will tell, if it is at fault.
    }
  }
}
