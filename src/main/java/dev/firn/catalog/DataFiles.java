package dev.firn.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;

/** What a table's metadata says of its data files. */
public final class DataFiles {
  private DataFiles() {}

  public static long targetSize(Map<String, String> properties) {
    return PropertyUtil.propertyAsLong(
        properties,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  public static void forEach(TableScan scan, Consumer<FileScanTask> action) {
    try (CloseableIterable<FileScanTask> files = scan.planFiles()) {
      files.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
