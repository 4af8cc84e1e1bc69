package dev.firn.format.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.firn.format.compress.Codec;
import dev.firn.format.compress.EncryptionDetector;
import dev.firn.format.compress.ZipArchive;
import dev.firn.format.io.BadFileException;
import dev.firn.format.io.DecompressionLimit;
import dev.firn.format.io.SeekableBytes;
import dev.firn.format.io.TempFile;
import dev.firn.format.text.CharsetDetectingReader;
import dev.firn.format.text.Encodings;
import dev.firn.format.text.PeekableReader;
import dev.firn.job.CsvSettings;
import dev.firn.job.ReadSettings;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file, or an entry of an archive, that is open for reading and has been decompressed. This is
 * the input of a {@link Format}, which reads it in one of these ways: as {@link #bytes}, as {@link
 * #text}, by random access ({@link #seekable}), or as a {@link #zip} archive.
 */
public final class OpenFile implements Closeable {
  private static final int BUFFER_SIZE = 64 * 1024;

  /**
   * A file that needs random access, such as Parquet, and is at most this size is fetched into
   * memory with one request, which is faster than separate requests for its footer and its pages.
   */
  private static final int FETCHED_WHOLE = 8 * 1024 * 1024;

  /** The state that all entries of one source file share. */
  public record Context(
      ReadSettings settings, DecompressionLimit decompressionLimit, Consumer<String> notes) {}

  private final Context context;
  private final @Nullable String entry;
  private final int bufferSize;
  private final Deque<Closeable> opened = new ArrayDeque<>();
  private String name;
  private @Nullable SeekableBytes stored;
  private InputStream bytes;
  private String head = "";
  private @Nullable CharsetDetectingReader decoder;
  private @Nullable PeekableReader text;
  private @Nullable ZipArchive zip;
  private TypedFields.@Nullable Adapter typedFields;
  private @Nullable BlockShare share;

  /**
   * Takes ownership of a stream. Nothing is read from the stream until {@link #start} is called.
   *
   * @param entry the path inside an archive, or null if this is the source file itself
   * @param stored random access to the same bytes, or null if they can only be read in order
   */
  public OpenFile(
      Context context,
      String name,
      @Nullable String entry,
      long size,
      InputStream in,
      @Nullable SeekableBytes stored) {
    this.context = context;
    this.name = name;
    this.entry = entry;
    this.bufferSize = (int) Math.min(BUFFER_SIZE, size + Codec.HEAD_SIZE);
    this.stored = stored;
    this.bytes = in;
  }

  /**
   * Reads the file's first bytes into {@link #head}, and holds the file if they show that it is
   * encrypted in a way that the settings cannot undo.
   */
  public void start() throws IOException {
    switchTo(bytes);
  }

  /**
   * Removes one layer of compression from the bytes, and removes the codec's suffix from the file's
   * name.
   */
  public void unpack(Codec codec) throws IOException {
    name = Codec.withoutSuffix(name);
    stored = null;
    switchTo(context.decompressionLimit().countUnpacked(codec.open(bytes, head)));
  }

  /** Continues with the content of an encrypted file, under the name that the content has. */
  public void unwrap(String contentName, InputStream content) throws IOException {
    name = contentName;
    stored = null;
    switchTo(content);
  }

  private void switchTo(InputStream in) throws IOException {
    opened.push(in);
    bytes = new BufferedInputStream(in, bufferSize);
    head = headOf(bytes);
    Optional<BadFileException> encrypted = EncryptionDetector.detect(head);
    if (encrypted.isPresent()
        && (settings().decrypt() == null || !EncryptionDetector.isOpenPgp(head))) {
      throw encrypted.get();
    }
  }

  /**
   * Returns the first bytes of a stream as Latin-1, without consuming them. The stream must support
   * {@code mark} and {@code reset}.
   */
  public static String headOf(InputStream in) throws IOException {
    in.mark(Codec.HEAD_SIZE);
    String first = new String(in.readNBytes(Codec.HEAD_SIZE), ISO_8859_1);
    in.reset();
    return first;
  }

  public String name() {
    return name;
  }

  /**
   * Returns the file's extension in lower case and without the dot, ignoring a compression suffix.
   * For a.CSV.gz, the result is "csv".
   */
  public String extension() {
    return extensionOf(name);
  }

  /** Returns what {@link #extension} returns for a file of this name. */
  public static String extensionOf(String name) {
    return StringUtils.substringAfterLast(Codec.withoutSuffix(name), ".").toLowerCase(Locale.ROOT);
  }

  /** Returns the path inside the archive, or null if this is the source file itself. */
  public @Nullable String entry() {
    return entry;
  }

  public ReadSettings settings() {
    return context.settings();
  }

  public DecompressionLimit decompressionLimit() {
    return context.decompressionLimit();
  }

  /**
   * Reports an assumption to the user. Identical notes from many files are merged into a single
   * note.
   */
  public void note(String note) {
    context.notes().accept(note);
  }

  /**
   * Returns the first {@link Codec#HEAD_SIZE} decompressed bytes, or all the bytes of a shorter
   * file, as Latin-1 (one character for each byte).
   */
  public String head() {
    return head;
  }

  public InputStream bytes() {
    return bytes;
  }

  public boolean endedInCtrlZLine() {
    return text != null && text.endedInCtrlZLine();
  }

  /** Returns the file as decoded text. Every call returns the same reader. */
  public PeekableReader text() {
    if (text == null) {
      decoder =
          new CharsetDetectingReader(
              bytes, Encodings.choose(head, settings().encoding()), this::note);
      // A database may end its last value with a Ctrl-Z, but no value follows a trailer.
      CsvSettings csv = settings().csv();
      text = new PeekableReader(decoder, csv.dialect() == null || csv.trailer() != null);
    }
    return text;
  }

  /**
   * Returns the number of lines decoded so far, which includes lines that are buffered but not yet
   * parsed.
   */
  public long lines() {
    return decoder == null ? 0 : decoder.lines();
  }

  /**
   * Returns whether the file can be split into byte ranges that are read in parallel: it must be
   * neither compressed nor inside an archive, and its encoding must allow decoding to start after
   * any line feed.
   */
  public boolean isSplittable() {
    return stored != null && Encodings.isSplittable(Encodings.choose(head, settings().encoding()));
  }

  /**
   * Returns random access to the file's bytes. A small file is read into memory, a large
   * uncompressed file is read from the storage by range, and a large file that was compressed or
   * archived is copied to a temporary file.
   */
  public SeekableBytes seekable() throws IOException {
    if (stored != null && stored.size() > FETCHED_WHOLE) {
      close();
      return stored;
    }
    byte[] start = bytes.readNBytes(FETCHED_WHOLE + 1);
    if (start.length <= FETCHED_WHOLE) {
      return SeekableBytes.of(start);
    }
    TempFile tempFile =
        TempFile.of(new SequenceInputStream(new ByteArrayInputStream(start), bytes));
    opened.push(tempFile);
    return tempFile.seekable();
  }

  /** Sets what happens to the file's fields, if its format declares their types. */
  public void adaptTypedFields(TypedFields.Adapter adapter) {
    typedFields = adapter;
  }

  TypedFields.@Nullable Adapter typedFields() {
    return typedFields;
  }

  /**
   * Asks the file's format to read only a share of its blocks. Returns false, and asks nothing, if
   * the file is compressed, encrypted or inside an archive.
   */
  public boolean offer(BlockShare wanted) {
    share = stored == null ? null : wanted;
    return share != null;
  }

  @Nullable BlockShare share() {
    return share;
  }

  public ZipArchive zip() {
    if (zip == null) {
      zip = new ZipArchive(bytes, decompressionLimit());
      opened.push(zip);
    }
    return zip;
  }

  @Override
  public void close() {
    while (!opened.isEmpty()) {
      IOUtils.closeQuietly(opened.pop());
    }
  }
}
