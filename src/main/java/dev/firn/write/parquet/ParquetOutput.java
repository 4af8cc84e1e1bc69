package dev.firn.write.parquet;

import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** Adapts Iceberg's output file to Parquet's interface. Iceberg's own adapter is not public. */
final class ParquetOutput implements OutputFile, Closeable {
  private final org.apache.iceberg.io.OutputFile file;
  private @Nullable PositionOutputStream open;
  private long length;

  ParquetOutput(org.apache.iceberg.io.OutputFile file) {
    this.file = file;
  }

  /**
   * Skips the check that the file does not exist. Its name is random, so that request would be
   * wasted.
   */
  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return createOrOverwrite(blockSizeHint);
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    var bytes = file.createOrOverwrite();
    open =
        new DelegatingPositionOutputStream(bytes) {
          @Override
          public long getPos() throws IOException {
            return bytes.getPos();
          }

          @Override
          public void close() throws IOException {
            if (open != null) {
              open = null;
              length = bytes.getPos();
              bytes.close();
            }
          }
        };
    return open;
  }

  /** Returns the file's length, which is known once the stream is closed. */
  long length() {
    return length;
  }

  @Override
  public String getPath() {
    return file.location();
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      open.close();
    }
  }
}
