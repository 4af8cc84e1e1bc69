package dev.firn.format;

import java.io.Closeable;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The files in a zip or a tar, one after another. */
interface Archive extends Closeable {
  /** One file. Its bytes are valid until the next is asked for. */
  record Item(String path, long size, InputStream bytes) {}

  /** Null after the last. Folders are left out. */
  @Nullable Item next();
}
