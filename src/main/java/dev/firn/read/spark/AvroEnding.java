package dev.firn.read.spark;

import dev.firn.format.io.BadFileException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Holds an Avro file that does not end with its sync marker. Spark may take a block that is cut off
 * for the end of the file.
 */
final class AvroEnding {
  private AvroEnding() {}

  static void require(FileOpener source, SourceFile file) throws IOException {
    byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
    try (InputStream in = new BufferedInputStream(source.read(file, 0))) {
      BinaryDecoder header = DecoderFactory.get().directBinaryDecoder(in, null);
      header.skipFixed(DataFileConstants.MAGIC.length);
      for (long entries = header.skipMap(); entries > 0; entries = header.skipMap()) {
        for (long i = 0; i < 2 * entries; i++) {
          header.skipBytes();
        }
      }
      header.readFixed(marker);
    }
    try (InputStream end = source.read(file, file.size() - marker.length)) {
      if (!Arrays.equals(end.readAllBytes(), marker)) {
        throw BadFileException.corrupt("Avro file", "it ends inside a block");
      }
    }
  }
}
