package dev.firn.format;

import dev.firn.job.ReadSettings;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;

/** One file format. {@link Formats} lists them all. */
interface Format {

  ReadSettings.FileFormat id();

  /** In lower case, without the dot. */
  Set<String> extensions();

  /** Whether a file whose name does not tell its format starts like this one. */
  boolean recognises(Content content) throws IOException;

  Records open(Content content, Columns columns) throws IOException;

  /** A file's records, read as a stream. A fault of the file is thrown as {@link BadFile}. */
  interface Records extends Closeable {

    /** Puts the next record's values into its columns; false at the end of the file. */
    boolean next() throws IOException;

    /** Frees what the format itself holds. The content is closed by its owner. */
    @Override
    default void close() throws IOException {}
  }
}
