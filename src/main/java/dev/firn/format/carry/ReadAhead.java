package dev.firn.format.carry;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.function.BooleanSupplier;

/**
 * Lets two parsers read one text, which is fetched and decoded only once. The leader runs ahead as
 * far as it must, and the text between the two waits in a {@link Spool}.
 */
public final class ReadAhead implements Closeable {
  private final Reader text;
  private final Spool<String> between = new Spool<>();

  public ReadAhead(Reader text) {
    this.text = text;
  }

  public Reader leader() {
    return new Reader() {
      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int count = text.read(buffer, offset, length);
        if (count > 0) {
          between.add(new String(buffer, offset, count), count);
        }
        return count;
      }

      @Override
      public void close() {}
    };
  }

  /**
   * Returns the text that the leader has read.
   *
   * @param advanceLeader makes the leader's parser take a step, and returns false at the end
   */
  public Reader follower(BooleanSupplier advanceLeader) {
    return new Reader() {
      private String chunk = "";
      private int next;

      @Override
      public int read(char[] buffer, int offset, int length) {
        for (boolean more = true; next == chunk.length(); ) {
          String waiting = between.poll();
          if (waiting != null) {
            chunk = waiting;
            next = 0;
          } else if (more) {
            more = advanceLeader.getAsBoolean();
          } else {
            return -1;
          }
        }
        int count = Math.min(length, chunk.length() - next);
        chunk.getChars(next, next + count, buffer, offset);
        next += count;
        return count;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {
    between.close();
  }
}
