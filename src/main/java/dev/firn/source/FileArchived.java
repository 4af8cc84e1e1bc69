package dev.firn.source;

/** An object is in an archive storage class and has not been restored. */
public final class FileArchived extends RuntimeException {
  FileArchived(SourceFile file) {
    super(file.url() + " is archived");
  }
}
