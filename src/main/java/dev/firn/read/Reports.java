package dev.firn.read;

import dev.firn.format.PieceReport;
import dev.firn.job.Words;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Carries reports from tasks to the driver, keyed by piece so that a retried task cannot count
 * twice.
 */
final class Reports
    extends AccumulatorV2<Map.Entry<Integer, PieceReport>, Map<Integer, PieceReport>> {
  private final Map<Integer, PieceReport> byPiece = new ConcurrentHashMap<>();

  /** Only the driver's own copy has one. */
  private final transient @Nullable IntConsumer onReport;

  Reports(@Nullable IntConsumer onReport) {
    this.onReport = onReport;
  }

  @Override
  public void add(Map.Entry<Integer, PieceReport> report) {

    byPiece.merge(report.getKey(), report.getValue(), PieceReport::worse);
    if (onReport != null) {
      onReport.accept(report.getKey());
    }
  }

  @Override
  public void merge(
      AccumulatorV2<Map.Entry<Integer, PieceReport>, Map<Integer, PieceReport>> other) {
    other.value().entrySet().forEach(this::add);
  }

  @Override
  public Map<Integer, PieceReport> value() {
    return byPiece;
  }

  @Override
  public boolean isZero() {
    return byPiece.isEmpty();
  }

  @Override
  public Reports copy() {
    Reports copy = new Reports(null);
    copy.merge(this);
    return copy;
  }

  @Override
  public void reset() {
    byPiece.clear();
  }

  @Override
  public String toString() {
    return Words.count(byPiece.size(), "report");
  }
}
