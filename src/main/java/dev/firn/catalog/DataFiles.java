package dev.firn.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;

/** Goes through the data files that a scan finds, from the table's metadata alone. */
public final class DataFiles {
  private DataFiles() {}

  public static void forEach(TableScan scan, Consumer<FileScanTask> action) {
    try (CloseableIterable<FileScanTask> files = scan.planFiles()) {
      files.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
