package dev.firn.write.page;

import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.DataFile;

/**
 * What one task of a write sends to the driver.
 *
 * @param scattered whether the task gave up, because its rows fall into too many partitions to be
 *     written unsorted
 */
record TaskOutput(List<DataFile> files, boolean scattered) implements Serializable {
  static final TaskOutput SCATTERED = new TaskOutput(List.of(), true);
}
