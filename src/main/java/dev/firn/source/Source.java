package dev.firn.source;

import dev.firn.job.SourceSettings;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Consumer;

/** A place that holds files. It is only ever read. Its own faults are thrown as {@link Failure}. */
public interface Source extends AutoCloseable {

  static Source open(SourceSettings settings) {
    return settings instanceof SourceSettings.S3 s3
        ? new S3Source(s3)
        : new FolderSource((SourceSettings.Folder) settings);
  }

  String url();

  /** Goes through what lies directly under the URL: the names of folders, and files. */
  void listTop(Consumer<String> folders, Consumer<SourceFile> files);

  /** Goes through every file under a top folder, at any depth, a page at a time. */
  void list(String folder, Consumer<SourceFile> files);

  /** The file as it is now, unless it is gone. */
  Optional<SourceFile> lookAgain(SourceFile file);

  /**
   * The bytes of exactly this version, from an offset to the end. The caller closes the stream.
   * Opening or reading it throws {@link FileChanged} if the file is no longer that version.
   */
  InputStream read(SourceFile file, long offset);

  /** The text that {@code pattern} and {@code exclude} are searched in. */
  String key(SourceFile file);

  default String relativePath(SourceFile file) {
    return file.url().substring(url().length());
  }

  @Override
  void close();
}
