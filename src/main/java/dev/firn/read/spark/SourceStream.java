package dev.firn.read.spark;

import dev.firn.format.io.SeekableBytes;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSInputStream;
import org.jspecify.annotations.Nullable;

/** The bytes of one version of a file, as Hadoop's readers want them. */
final class SourceStream extends FSInputStream {
  private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();

  private final SeekableBytes.SeekableStream bytes;
  private final List<Watch> watches;

  private SourceStream(SeekableBytes.SeekableStream bytes, List<Watch> watches) {
    this.bytes = bytes;
    this.watches = watches;
  }

  static SourceStream open(FileOpener source, SourceFile file) {
    SourceStream stream =
        new SourceStream(
            new SeekableBytes(file.size(), offset -> source.read(file, offset)).newStream(),
            WATCHES.stream().filter(watch -> watch.url.equals(file.url())).toList());
    stream.watches.forEach(watch -> watch.add(stream));
    return stream;
  }

  /** Starts observing what Spark does with a file in this JVM. */
  static Watch watch(SourceFile file) {
    Watch watch = new Watch(file.url());
    WATCHES.add(watch);
    return watch;
  }

  @Override
  public synchronized int read(byte[] buffer, int offset, int length) throws IOException {
    try {
      return bytes.read(buffer, offset, length);
    } catch (RuntimeException e) {
      watches.forEach(watch -> watch.failure = e);
      // Spark's parsers take an unchecked exception for a malformed record.
      throw new IOException(e);
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public synchronized void seek(long position) throws IOException {
    bytes.moveTo(position);
  }

  @Override
  public synchronized long getPos() {
    return bytes.position();
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  /** Releases the connection. A later read opens another. */
  @Override
  public synchronized void close() {
    bytes.close();
  }

  /** Shows whether a data source opened a file, and whether it met a failure of the storage. */
  static final class Watch implements AutoCloseable {
    private final String url;
    private final List<SourceStream> streams = new ArrayList<>();
    private volatile @Nullable RuntimeException failure;

    private Watch(String url) {
      this.url = url;
    }

    private synchronized void add(SourceStream stream) {
      streams.add(stream);
    }

    synchronized boolean wasOpened() {
      return !streams.isEmpty();
    }

    /** Throws the storage's failure, which the data source may have swallowed. */
    void rethrowFailure() {
      RuntimeException thrown = failure;
      if (thrown != null) {
        throw thrown;
      }
    }

    /** Closes the streams. Spark would keep an unfinished one open until its task ends. */
    @Override
    public synchronized void close() {
      WATCHES.remove(this);
      streams.forEach(SourceStream::close);
    }
  }
}
