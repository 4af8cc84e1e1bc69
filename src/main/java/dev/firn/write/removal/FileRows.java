package dev.firn.write.removal;

import java.io.Serializable;
import org.apache.iceberg.FileScanTask;
import org.roaringbitmap.RoaringBitmap;

/**
 * Some rows of one data file, none of which a delete file has deleted.
 *
 * @param file the data file with its delete files
 */
record FileRows(FileScanTask file, RoaringBitmap positions) implements Serializable {
  String location() {
    return file.file().location();
  }
}
