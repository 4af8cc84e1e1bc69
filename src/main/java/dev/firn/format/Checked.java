package dev.firn.format;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;

/** Blames the file for whatever a decompressor throws, unless the storage beneath it failed. */
final class Checked extends BulkStream {
  private final InputStream in;
  private final String what;

  Checked(InputStream in, String what) {
    this.in = in;
    this.what = what;
  }

  @Override
  int fill(byte[] buffer, int offset, int length) {
    try {
      int count = 0;
      while (count == 0) { // Some give nothing at the end of a block.
        count = in.read(buffer, offset, length);
      }
      return count;
    } catch (IOException | RuntimeException e) {
      throw BadFile.corrupt(what, e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(in);
  }
}
