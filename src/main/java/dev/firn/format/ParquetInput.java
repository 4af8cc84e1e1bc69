package dev.firn.format;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongFunction;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Lets Parquet's reader seek in a source file, whatever characters its name has. */
record ParquetInput(long size, LongFunction<InputStream> from) implements InputFile {

  /** Up to this size, one request for everything beats several for the footer and the pages. */
  private static final int FETCHED_WHOLE = 8 * 1024 * 1024;

  static ParquetInput of(Content content) throws IOException {
    if (content.storedSize() > FETCHED_WHOLE) {
      return new ParquetInput(content.storedSize(), content::storedFrom);
    }
    if (content.isCompressed()) {
      throw BadFile.unsupported("a Parquet file inside gzip");
    }
    byte[] all = content.bytes().readAllBytes();
    return new ParquetInput(
        all.length, offset -> new ByteArrayInputStream(all, (int) offset, all.length));
  }

  @Override
  public long getLength() {
    return size;
  }

  @Override
  public SeekableInputStream newStream() {
    Cursor cursor = new Cursor(from);
    return new DelegatingSeekableInputStream(cursor) {
      @Override
      public long getPos() {
        return cursor.position;
      }

      @Override
      public void seek(long position) throws EOFException {
        if (position < 0 || position > size) {
          throw new EOFException("an offset points outside the file");
        }
        cursor.seek(position);
      }
    };
  }

  @Override
  public String toString() {
    return "the file"; // Parquet's errors name their input with this.
  }

  /** Opens the file at the position of the first read after each seek. */
  private static final class Cursor extends InputStream {
    private final LongFunction<InputStream> from;
    private @Nullable InputStream open;
    private long position;

    Cursor(LongFunction<InputStream> from) {
      this.from = from;
    }

    void seek(long target) {
      if (target != position) {
        close();
        position = target;
      }
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (open == null) {
        open = from.apply(position);
      }
      int count = open.read(buffer, offset, length);
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(open);
      open = null;
    }
  }
}
