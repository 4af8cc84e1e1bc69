package dev.firn.source;

/** A file was replaced or deleted after it was listed. */
public final class FileChanged extends RuntimeException {
  FileChanged(SourceFile file) {
    super(file.url() + " changed after it was listed");
  }
}
