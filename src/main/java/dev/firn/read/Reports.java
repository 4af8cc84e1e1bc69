package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.job.Words;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Carries reports from tasks to the driver, keyed by file so that a retried task cannot count
 * twice.
 */
final class Reports
    extends AccumulatorV2<Map.Entry<Integer, FileReport>, Map<Integer, FileReport>> {
  private final Map<Integer, FileReport> byFile = new ConcurrentHashMap<>();

  /** Only the driver's own copy has one. */
  private final transient @Nullable IntConsumer onReport;

  Reports(@Nullable IntConsumer onReport) {
    this.onReport = onReport;
  }

  @Override
  public void add(Map.Entry<Integer, FileReport> report) {
    // Either attempt's rows may be the ones that are written, so the worse report stands.
    byFile.merge(
        report.getKey(),
        report.getValue(),
        (first, second) ->
            first instanceof FileReport.Read read && read.complete() ? second : first);
    if (onReport != null) {
      onReport.accept(report.getKey());
    }
  }

  @Override
  public void merge(AccumulatorV2<Map.Entry<Integer, FileReport>, Map<Integer, FileReport>> other) {
    other.value().entrySet().forEach(this::add);
  }

  @Override
  public Map<Integer, FileReport> value() {
    return byFile;
  }

  @Override
  public boolean isZero() {
    return byFile.isEmpty();
  }

  @Override
  public Reports copy() {
    Reports copy = new Reports(null);
    copy.merge(this);
    return copy;
  }

  @Override
  public void reset() {
    byFile.clear();
  }

  @Override
  public String toString() {
    return Words.count(byFile.size(), "file report");
  }
}
