package dev.firn.format.spi;

import dev.firn.job.ReadSettings;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;

/**
 * A file format, such as CSV or Parquet. A format only parses records: decompression, archives,
 * column naming, type inference and conversion are done for it.
 *
 * <p>To add a format:
 *
 * <ol>
 *   <li>Implement this interface in a new sub-package of {@code dev.firn.format}. One instance
 *       serves all files on all threads, so keep the state of a file in its {@link Records}. {@code
 *       FixedWidthFormat} is a short example for text, and {@code OrcFormat} for a format with its
 *       own types.
 *   <li>Read from the {@link OpenFile}: {@link OpenFile#text} for decoded text, {@link
 *       OpenFile#bytes} for a stream of bytes, or {@link OpenFile#seekable} for random access.
 *   <li>Write each record to the {@link RecordBuilder}. If the format declares column types, use
 *       {@link TypedValues} to do so.
 *   <li>Throw {@code BadFileException} for anything wrong with the file, including truncation, so
 *       that the file is held. Any other exception fails the run. Never drop data silently, and
 *       enforce the {@code limits} in {@link OpenFile#settings} before allocating memory.
 *   <li>Add an instance to the list in {@code Formats}, and the package to {@code
 *       PackageOrderTest}. If the format has settings, add them to {@code ReadSettings}, parse them
 *       in {@code ReadingSection}, and include them in {@code CanonicalSettings} (with {@code
 *       addIfSet}) so that changing them retries held files.
 *   <li>Test the format with the test class {@code Reads}, and describe it in docs/files.md,
 *       docs/formats.md and docs/job-file.md.
 * </ol>
 */
public interface Format {
  /** Returns the value of the {@code format} setting that selects this format, such as "csv". */
  String name();

  /** Returns the file extensions that indicate this format, in lower case and without the dot. */
  Set<String> extensions();

  /**
   * Returns whether this is a binary format with its own compression. When files are divided among
   * tasks, such a file is assumed to contain more data than a text file of the same size.
   */
  default boolean isBinary() {
    return false;
  }

  /**
   * Returns whether the file's first bytes ({@link OpenFile#head}) identify this format with
   * certainty. A match overrides the file's extension. The method must not consume any of the file.
   */
  default boolean matchesSignature(OpenFile file) {
    return false;
  }

  /**
   * Returns whether the file's content looks like this format. The method is called only if the
   * settings, the signatures and the extension have not identified a format. It may peek at the
   * text but must not consume any, because other formats are asked about the same file.
   */
  default boolean recognises(OpenFile file) throws IOException {
    return false;
  }

  /**
   * Starts reading a file, which is never empty. The returned object puts each record into {@code
   * builder}.
   */
  Records open(OpenFile file, RecordBuilder builder) throws IOException;

  /** Holds a file without any bytes, if the settings require something that such a file lacks. */
  default void checkEmpty(ReadSettings settings) {}

  /**
   * The records of one file, which are read one at a time. A problem with the file is thrown as
   * {@code BadFileException}.
   */
  interface Records extends Closeable {
    /**
     * Reads one record: calls {@link RecordBuilder#startRecord}, and then passes each non-null
     * value to its {@link RecordColumn}. Returns false, without starting a record, at the end of
     * the file.
     */
    boolean next() throws IOException;

    /**
     * Returns whether the file starts with a header line, which some manifests count as a record.
     */
    default boolean skippedHeader() {
      return false;
    }

    /** Releases the format's own resources. The {@link OpenFile} is closed by the caller. */
    @Override
    default void close() throws IOException {}
  }
}
