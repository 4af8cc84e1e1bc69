package dev.firn.format.carry;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.firn.format.io.TempFile;
import dev.firn.util.JavaSerialization;
import java.io.Closeable;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A queue that keeps its two ends in memory, and whatever lies between them in a temporary file.
 */
final class Spool<T extends Serializable> implements Closeable {
  /** The approximate size, in characters, of the items that are written to the file at once. */
  private static final int BLOCK_SIZE = 256 * 1024;

  private ArrayDeque<T> head = new ArrayDeque<>();
  private ArrayDeque<T> tail = new ArrayDeque<>();
  private long tailSize;

  /** The lengths of the file's unread blocks, which start at {@link #offset}. */
  private final Deque<Integer> blocks = new ArrayDeque<>();

  private long offset;
  private @Nullable TempFile file;

  void add(T item, long size) {
    if (tailSize > BLOCK_SIZE) {
      writeTail();
    }
    tail.add(item);
    tailSize += size;
  }

  /** Removes the oldest item and returns it, or returns null if there is none. */
  @Nullable T poll() {
    if (head.isEmpty() && file != null) {
      readHead(file);
    } else if (head.isEmpty()) {
      ArrayDeque<T> spare = head;
      head = tail;
      tail = spare;
      tailSize = 0;
    }
    return head.poll();
  }

  private void writeTail() {
    TempFile to = file == null ? new TempFile() : file;
    file = to;
    byte[] block = JavaSerialization.toBytes(tail);
    TempFile.onDisk(() -> Files.write(to.path(), block, APPEND));
    blocks.add(block.length);
    tail.clear();
    tailSize = 0;
  }

  private void readHead(TempFile from) {
    int length = blocks.remove();
    head =
        JavaSerialization.fromBytes(
            TempFile.onDisk(
                () -> {
                  try (InputStream in = Files.newInputStream(from.path())) {
                    in.skipNBytes(offset);
                    return in.readNBytes(length);
                  }
                }));
    offset += length;
    if (blocks.isEmpty()) {
      close();
    }
  }

  /** Deletes the file. */
  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
    file = null;
    offset = 0;
  }
}
