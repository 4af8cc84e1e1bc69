package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.source.Source;
import dev.firn.source.SourceFile;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** An open file: its bytes without their compression, or its text. Fetched only when asked for. */
final class Content implements Closeable {
  private static final int BUFFER_SIZE = 64 * 1024;
  private static final int HEAD_SIZE = 512;
  private static final String GZIP = "\u001f\u008b";

  /** First bytes, as Latin-1, of what would otherwise be misread as text. */
  private static final Map<Pattern, String> UNSUPPORTED =
      Map.of(
          Pattern.compile("PK\u0003\u0004"), "a zip archive or a workbook",
          Pattern.compile("\\(µ/ý"), "a zstd file",
          Pattern.compile("ý7zXZ\u0000"), "an xz file",
          Pattern.compile("BZh[1-9]1AY&SY"), "a bzip2 file",
          Pattern.compile("\u0004\"M\u0018"), "an lz4 file",
          Pattern.compile("Obj\u0001"), "an Avro file");

  private final Source source;
  private final SourceFile file;
  private final ReadSettings settings;
  private final Set<String> notes = new LinkedHashSet<>();
  private @Nullable InputStream bytes;
  private @Nullable Text text;
  private String head = "";
  private boolean compressed;

  Content(Source source, SourceFile file, ReadSettings settings) {
    this.source = source;
    this.file = file;
    this.settings = settings;
  }

  String name() {
    return file.name();
  }

  long storedSize() {
    return file.size();
  }

  ReadSettings settings() {
    return settings;
  }

  /** Tells the user of something that was assumed. The same words for many files make one note. */
  void note(String note) {
    notes.add(note);
  }

  Set<String> notes() {
    return notes;
  }

  /** The bytes as they are stored, for a format that reads out of order. The caller closes them. */
  InputStream storedFrom(long offset) {
    return source.read(file, offset);
  }

  /** The first bytes, one character each. */
  String head() throws IOException {
    bytes();
    return head;
  }

  boolean isCompressed() throws IOException {
    bytes();
    return compressed;
  }

  InputStream bytes() throws IOException {
    if (bytes == null) {
      bytes = peek(source.read(file, 0));
      compressed = head.startsWith(GZIP);
      if (compressed) {
        bytes = peek(gunzip(bytes));
      }
      for (Map.Entry<Pattern, String> magic : UNSUPPORTED.entrySet()) {
        if (magic.getKey().matcher(head).lookingAt()) {
          throw BadFile.unsupported(magic.getValue());
        }
      }
    }
    return bytes;
  }

  Text text() throws IOException {
    if (text == null) {
      text =
          new Text(new Decoder(bytes(), Encodings.choose(head(), settings.encoding()), this::note));
    }
    return text;
  }

  private InputStream peek(InputStream in) throws IOException {
    bytes = in; // So that it is closed if the first read fails.
    BufferedInputStream buffered =
        new BufferedInputStream(in, (int) Math.min(BUFFER_SIZE, file.size() + HEAD_SIZE));
    buffered.mark(HEAD_SIZE);
    head = new String(buffered.readNBytes(HEAD_SIZE), StandardCharsets.ISO_8859_1);
    buffered.reset();
    return buffered;
  }

  /** Reads every member. The JDK's own stream can stop after one, and ignores what follows it. */
  @SuppressWarnings("deprecation") // The builder is newer than some clusters' Commons Compress.
  private static InputStream gunzip(InputStream in) {
    try {
      return new ProxyInputStream(new GzipCompressorInputStream(in, true)) {
        @Override
        protected void handleIOException(IOException e) {
          throw BadFile.corrupt("gzip data", e);
        }
      };
    } catch (IOException e) {
      throw BadFile.corrupt("gzip data", e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(bytes);
  }
}
