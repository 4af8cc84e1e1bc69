package dev.firn.catalog;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Removes a table's old snapshots, and the files that only they use. */
public final class Expiry {
  private Expiry() {}

  /** Why firn leaves this table's snapshots alone. */
  public static Optional<String> obstacle(Lake lake, Table table) {
    boolean ownsFiles =
        PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true);
    return lake.rules()
        .whoExpiresSnapshots()
        .or(
            () ->
                ownsFiles
                    ? Optional.empty()
                    : Optional.of("the table has gc.enabled=false, so its files may be shared"));
  }

  /**
   * Returns how many have gone.
   *
   * @param kept how many of the newest stay whatever their age; the table may ask for more
   */
  public static int expire(Table table, Duration age, int kept) {
    Set<Long> before = snapshots(table).map(Snapshot::snapshotId).collect(Collectors.toSet());
    int least =
        Math.max(
            kept,
            PropertyUtil.propertyAsInt(
                table.properties(), TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1));
    long oldest = Instant.now().minus(age).toEpochMilli();
    if (before.size() <= least
        || snapshots(table).noneMatch(snapshot -> snapshot.timestampMillis() < oldest)) {
      return 0;
    }
    table.expireSnapshots().expireOlderThan(oldest).retainLast(least).commit();
    snapshots(table).map(Snapshot::snapshotId).forEach(before::remove);
    return before.size();
  }

  private static Stream<Snapshot> snapshots(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false);
  }
}
