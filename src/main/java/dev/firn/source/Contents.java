package dev.firn.source;

import java.io.InputStream;

/** What reading a file needs of the place that holds it. */
public interface Contents {
  /**
   * The bytes of exactly this version, from an offset to the end. The caller closes the stream.
   * Opening or reading it throws {@link FileChanged} if the file is no longer that version.
   */
  InputStream read(SourceFile file, long offset);

  /** What follows the source's URL in the file's. */
  String relativePath(SourceFile file);
}
