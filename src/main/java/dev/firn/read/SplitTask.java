package dev.firn.read;

import dev.firn.format.split.SliceReport;
import dev.firn.read.task.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * The task that reads one {@link Split} and passes its rows to a {@link RowSink}, without Spark
 * SQL. A split is a list of slices, and a slice is a whole file or a byte range of a large file.
 * For each slice, the task makes a report that has the row count and the inferred types, or the
 * reason to hold the file. These reports are returned to the driver in the task's result.
 *
 * @param scanId the id of the {@link BatchScan}, which the task uses to show progress if it runs in
 *     the driver's JVM
 */
record SplitTask<T extends Serializable>(String scanId, ReadPlan plan, RowSink<T> sink)
    implements TaskRunner.Task<Split, SplitTask.Result<T>> {
  /**
   * What a task sends back to the driver. Because {@code reports} and {@code output} are returned
   * together, they always come from the same attempt at the task.
   *
   * @param reports the report on each slice, by the slice's position in the batch
   * @param output what the sink returned
   */
  record Result<T>(Map<Integer, SliceReport> reports, T output) implements Serializable {}

  @Override
  public Result<T> run(Split split) {
    Map<Integer, SliceReport> reports = new HashMap<>();
    try (SplitReader rows = new SplitReader(scanId, plan, split, reports::put)) {
      return new Result<>(reports, sink.consume(rows));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
