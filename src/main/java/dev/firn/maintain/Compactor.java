package dev.firn.maintain;

import dev.failsafe.Failsafe;
import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.CatalogRefusal;
import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.DataFiles;
import dev.firn.catalog.SnapshotExpiry;
import dev.firn.cursor.CompactionStats;
import dev.firn.cursor.CursorMaintenance;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.TableKey;
import dev.firn.diagnostics.Failure;
import dev.firn.source.FileStream;
import dev.firn.source.Streams;
import dev.firn.write.commit.CommitRetries;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.SparkNamespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Runs table maintenance: compacts a table's small data files, merges its manifests and expires its
 * snapshots. It serves the {@code compact} command, {@code sync --compact}, and the settings {@code
 * compact_after} and {@code expire_snapshots}.
 */
public final class Compactor {
  /**
   * Options for the maintenance of a table.
   *
   * @param targetSize the target size of a data file in bytes, or null for the table's own setting
   * @param where a Spark SQL condition that selects the data files to compact, or null for all
   *     files
   * @param sort the order in which to sort the rows, or null for no explicit sort
   * @param expire the age beyond which snapshots are expired, or null to use the stream's {@code
   *     expire_snapshots}
   */
  public record Options(
      @Nullable Long targetSize,
      @Nullable String where,
      @Nullable String sort,
      @Nullable Duration expire) {
    public static final Options DEFAULTS = new Options(null, null, null, null);
  }

  /**
   * The result of one table's maintenance. If the maintenance failed, the result still counts the
   * compactions that were committed before the failure.
   */
  public record Result(
      String table,
      CompactionStats rewritten,
      int snapshotsExpired,
      List<String> notes,
      @Nullable Failure failure) {}

  private final SparkNamespace spark;
  private final CatalogNamespace namespace;
  private final Consumer<String> onTableStart;
  private final DeletedKeysMaintenance deletedKeys;

  /**
   * The tables whose compaction the catalog has refused. This process does not compact them
   * automatically again, because every attempt leaves unused data files in storage.
   */
  private final Set<String> refusedTables = new HashSet<>();

  /**
   * Creates a compactor.
   *
   * @param onTableStart called with the name of each table just before it is compacted
   */
  public Compactor(SparkNamespace spark, Consumer<String> onTableStart) {
    this.spark = spark;
    this.namespace = spark.namespace();
    this.onTableStart = onTableStart;
    this.deletedKeys = new DeletedKeysMaintenance(spark);
  }

  /**
   * Compacts each stream's table, if it exists, and then firn's own tables. A failure is reported
   * in the table's result and does not stop the other tables.
   */
  public List<Result> compact(List<FileStream> streams, Options options) {
    Map<String, Options> tables = new LinkedHashMap<>();
    streams.forEach(
        stream ->
            tables.merge(
                stream.table(),
                new Options(
                    options.targetSize(),
                    options.where(),
                    options.sort(),
                    options.expire() != null
                        ? options.expire()
                        : stream.settings().maintenance().expireSnapshots()),
                (first, later) -> first.expire() != null ? first : later));
    tables.put(Streams.CURSOR_TABLE, options);
    List<Result> results = new ArrayList<>();
    tables.forEach(
        (name, own) ->
            compactUnlessRolledBack(name, own, keepsDeliveriesApart(name, streams))
                .ifPresent(results::add));
    deletedKeys.run().ifPresent(results::add);
    return results;
  }

  /**
   * Maintains a table, unless it may have been rolled back since the last sync. Maintenance could
   * erase the evidence that the next sync needs to detect the rollback. Automatic maintenance needs
   * no such check, because it follows a sync.
   */
  private Optional<Result> compactUnlessRolledBack(
      String name, Options options, boolean byDelivery) {
    try {
      if (!name.equals(Streams.CURSOR_TABLE) && mayBeRolledBack(name)) {
        String note =
            "left as it is, because the table seems to have been rolled back, and maintenance would erase the snapshots that show which loads were undone. Run sync first";
        return Optional.of(new Result(name, CompactionStats.NOTHING, 0, List.of(note), null));
      }
    } catch (RuntimeException e) {
      return Optional.of(
          new Result(name, CompactionStats.NOTHING, 0, List.of(), namespace.explain(e)));
    }
    return maintain(name, unused -> true, options, byDelivery);
  }

  private boolean mayBeRolledBack(String name) {
    Optional<PinnedTable> pinned = PinnedTable.take(namespace, name);
    return pinned.isPresent()
        && new CursorTable(namespace)
            .readIfExists(TableKey.of(name, pinned))
            .filter(index -> Rollback.isSuspected(pinned.get(), index))
            .isPresent();
  }

  /**
   * Runs the maintenance that is due under each stream's {@code compact_after} and {@code
   * expire_snapshots}. Returns a result only for the tables that were changed or have a note or a
   * failure. A compaction that the catalog has refused is not tried again.
   */
  public List<Result> maintainWhereDue(List<FileStream> streams) {
    List<Result> results = new ArrayList<>();
    for (FileStream stream : streams) {
      Integer limit = stream.settings().maintenance().compactAfter();
      Duration age = stream.settings().maintenance().expireSnapshots();
      if (limit != null || age != null) {
        boolean byDelivery = keepsDeliveriesApart(stream.table(), streams);
        maintain(
                stream.table(),
                table ->
                    limit != null
                        && !refusedTables.contains(stream.table())
                        && isDue(stream.table(), table, limit, byDelivery),
                new Options(null, null, null, age),
                byDelivery)
            .filter(
                result ->
                    !result.equals(
                        new Result(stream.table(), CompactionStats.NOTHING, 0, List.of(), null)))
            .ifPresent(results::add);
      }
    }
    if (streams.stream().anyMatch(Compactor::deletesKeys)) {
      deletedKeys.runIfDue().ifPresent(results::add);
    }
    return results;
  }

  private static boolean deletesKeys(FileStream stream) {
    return stream.settings().reading().values().projection().deleteWhen() != null;
  }

  /**
   * Counts a table's small data files. A small file that is the only one in its partition is not
   * counted, because there is nothing to compact it with.
   */
  static int countCompactableFiles(Table table, long targetSize) {
    return CompactionGroups.countCompactable(CompactionGroups.allFiles(table), targetSize);
  }

  /** Returns whether a table has at least this many small data files that can be merged. */
  private boolean isDue(String name, CatalogTable table, int limit, boolean byDelivery) {
    long target = DataFiles.targetSize(table.properties());
    if (countCompactableFiles(table, target) < limit) {
      return false;
    }
    PinnedTable pinned = new PinnedTable(name, table, table.operations().current());
    return !byDelivery
        || CompactionGroups.of(namespace, pinned).stream()
                .mapToInt(group -> CompactionGroups.countCompactable(group, target))
                .sum()
            >= limit;
  }

  private static boolean keepsDeliveriesApart(String table, List<FileStream> streams) {
    return streams.stream()
        .anyMatch(
            stream ->
                stream.table().equals(table) && CompactionGroups.areNeededBy(stream.settings()));
  }

  /**
   * Compacts a table if {@code isDue} accepts it, and then maintains its metadata. Returns empty if
   * the table does not exist.
   */
  private Optional<Result> maintain(
      String name, Predicate<CatalogTable> isDue, Options options, boolean byDelivery) {
    DataRewrite data = new DataRewrite(spark, name, options, byDelivery);
    try {
      return namespace
          .load(name)
          .map(
              table -> {
                CompactionStats rewritten = CompactionStats.NOTHING;
                if (isDue.test(table)) {
                  onTableStart.accept(name);
                  rewritten =
                      name.equals(Streams.CURSOR_TABLE)
                          ? compactCursorTable()
                          : rewrite(name, data);
                }
                return maintainMetadata(name, rewritten, options.expire());
              });
    } catch (RuntimeException e) {
      return Optional.of(
          new Result(name, data.committedSoFar(), 0, List.of(), namespace.explain(e)));
    }
  }

  private CompactionStats rewrite(String name, DataRewrite data) {
    Optional<CatalogRefusal> refusal = CatalogRefusal.catchFrom(data::run);
    if (refusal.isPresent()) {
      refusedTables.add(name);
      throw refusal.get();
    }
    // The rows are right either way, so a catalog that refuses this commit is no failure.
    CatalogRefusal.catchFrom(() -> withRetries(name, DanglingDeletes::remove));
    return data.committedSoFar();
  }

  private CompactionStats compactCursorTable() {
    return withRetries(
        Streams.CURSOR_TABLE, cursor -> new CursorMaintenance(namespace, cursor).compactAll());
  }

  private Result maintainMetadata(String name, CompactionStats rewritten, @Nullable Duration age) {
    return withRetries(
        name,
        table -> {
          if (rewritten.files() > 0) {
            namespace.mergeManifests(table);
          }
          List<SnapshotExpiry.Outcome> expiries = new ArrayList<>();
          if (age != null) {
            expiries.add(SnapshotExpiry.olderThan(namespace, name, table, age));
          }
          if (name.equals(Streams.CURSOR_TABLE)) {
            expiries.add(new CursorMaintenance(namespace, table).expireSnapshots());
          }
          return new Result(
              name,
              rewritten,
              expiries.stream().mapToInt(SnapshotExpiry.Outcome::expired).sum(),
              expiries.stream()
                  .flatMap(expiry -> expiry.obstacle().stream())
                  .distinct()
                  .map("no snapshot was expired, as "::concat)
                  .toList(),
              null);
        });
  }

  /**
   * Applies an action to the freshly loaded table, and retries if the action conflicts with a
   * concurrent sync or with that sync's maintenance.
   */
  private <T> T withRetries(String name, Function<Table, T> action) {
    return Failsafe.with(
            CommitRetries.<T>policy(
                    thrown ->
                        CommitRetries.isConflictOrUnknownOutcome(thrown)
                            || thrown instanceof ValidationException
                            || thrown instanceof NotFoundException)
                .build())
        .get(() -> action.apply(namespace.load(name).orElseThrow()));
  }
}
