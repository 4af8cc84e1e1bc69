package dev.firn.format.spi;

import dev.firn.source.spi.FileOpener;
import java.io.IOException;

/**
 * Opens one file, and also parses it in place of a {@link Format}. A stream with {@code reader:
 * spark} reads its files through this interface.
 */
public interface ParsingOpener extends FileOpener {
  /** Does what {@link Format#open} does. The file has not been decompressed. */
  Format.Records parse(OpenFile file, RecordBuilder builder) throws IOException;
}
