package dev.firn.read.spark;

import dev.firn.format.io.BadFileException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Checks Spark's count of an Avro file's rows against the file's blocks. Spark may take an empty
 * block, or one that is cut off, for the end of the file.
 */
final class AvroBlocks {
  private AvroBlocks() {}

  static void requireAllRead(FileOpener source, SourceFile file, long rows) throws IOException {
    long records = 0;
    try (InputStream in = source.read(file, 0)) {
      BinaryDecoder avro = DecoderFactory.get().binaryDecoder(in, null);
      avro.skipFixed(DataFileConstants.MAGIC.length);
      for (long entries = avro.skipMap(); entries > 0; entries = avro.skipMap()) {
        for (long i = 0; i < 2 * entries; i++) {
          avro.skipBytes();
        }
      }
      // The marker is read and not skipped, because a stream may skip beyond its end.
      byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
      for (avro.readFixed(marker); !avro.isEnd(); avro.readFixed(marker)) {
        records += avro.readLong();
        avro.skipBytes();
      }
    } catch (EOFException e) {
      throw BadFileException.corrupt("Avro file", "it ends inside a block");
    }
    if (records != rows) {
      throw BadFileException.of(
          "The file has %s, but Spark read %s. Use firn's reader, or exclude the file."
              .formatted(Words.count(records, "record"), Words.number(rows)));
    }
  }
}
