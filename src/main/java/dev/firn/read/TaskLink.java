package dev.firn.read;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Connects a task's reader with the task's writer, which Spark's API does not do. Spark serialises
 * the factories of the two together, so in each task they share one copy of this object.
 */
public final class TaskLink implements Serializable {
  private transient boolean stopped;
  private transient @Nullable Map<Integer, Map<Integer, Object>> files;

  /** Tells the reader that no more rows are wanted. */
  public void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }

  void addFile(int key, Map<Integer, Object> values) {
    if (files == null) {
      files = new HashMap<>();
    }
    files.put(key, values);
  }

  /** Returns the values, by field id, that a key in {@link BatchScan#keyedRows} stands for. */
  public Map<Integer, Object> valuesOf(int key) {
    return requireNonNull(
        files == null ? null : files.get(key),
        "Spark gave rows to another task than the one that read them. Set write.distribution-mode to hash on a partitioned table, or turn off the Spark extension that moves rows before a write.");
  }
}
