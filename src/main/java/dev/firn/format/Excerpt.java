package dev.firn.format;

import dev.firn.source.Contents;
import dev.firn.source.SourceFile;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Some bytes and then a stretch of a file, made to look like a file of their own. */
final class Excerpt implements Contents {
  private final Contents source;
  private final SourceFile file;
  private final byte[] head;
  private final long start;
  private final long end;

  Excerpt(Contents source, SourceFile file, byte[] head, long start, long end) {
    this.source = source;
    this.file = file;
    this.head = head;
    this.start = start;
    this.end = end;
  }

  SourceFile asFile() {
    return new SourceFile(file.url(), file.version(), head.length + end - start, file.modified());
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5's Commons IO may have no builder.
  public InputStream read(SourceFile excerpt, long offset) {
    int inHead = (int) Math.min(offset, head.length);
    InputStream first = new ByteArrayInputStream(head, inHead, head.length);
    long from = start + offset - inHead;
    return from >= end
        ? first
        : new SequenceInputStream(
            first, new BoundedInputStream(source.read(file, from), end - from));
  }

  @Override
  public String relativePath(SourceFile excerpt) {
    return source.relativePath(file);
  }
}
