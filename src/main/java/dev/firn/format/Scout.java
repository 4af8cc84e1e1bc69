package dev.firn.format;

import static java.util.Objects.requireNonNull;

import dev.firn.job.Failure;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Habit;
import dev.firn.schema.Header;
import dev.firn.schema.Origin;
import dev.firn.schema.Target;
import dev.firn.source.Contents;
import dev.firn.source.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file a second time, ahead of its rows, for a value that proves how a column spells its
 * dates or numbers. It starts only when a value cannot tell, and goes only as far as it is asked.
 */
final class Scout implements Closeable {
  private final Contents source;
  private final SourceFile file;
  private final Target target;
  private final Unpacker unpacker;
  private @Nullable Part part;
  private int partNumber;
  private boolean ended;

  Scout(Contents source, SourceFile file, ReadSettings settings, Target target) {
    this.source = source;
    this.file = file;
    this.target = target;
    this.unpacker = new Unpacker(source, file, settings, note -> {});
  }

  /** Parts are counted from 1, and asked for in order. A fault that lies ahead is thrown now. */
  Origin.@Nullable Proof proof(int wantedPart, Header header, Habit either) {
    try {
      Part open = advanceTo(wantedPart);
      Origin.Proof proof = open.columns().settled(header, either);
      while (proof == null && !ended) {
        ended = !open.next();
        proof = open.columns().settled(header, either);
      }
      return proof;
    } catch (IOException e) {
      throw Failure.of(e);
    }
  }

  private Part advanceTo(int wanted) throws IOException {
    while (partNumber < wanted) {
      IOUtils.closeQuietly(part);
      part = null;
      Content content = requireNonNull(unpacker.next());
      if (++partNumber == wanted) {
        part =
            new Part(content, new Columns(target, file, content, null), source.relativePath(file));
        ended = false;
      }
    }
    return requireNonNull(part);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(part);
    unpacker.close();
  }
}
