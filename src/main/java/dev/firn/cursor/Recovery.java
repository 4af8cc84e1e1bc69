package dev.firn.cursor;

import dev.firn.catalog.SnapshotAncestors;
import dev.firn.job.StreamSettings;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.rules.UpsertSettings;
import dev.firn.schema.value.Micros;
import dev.firn.source.spi.SourceFile;
import dev.firn.write.DeletedKeys;
import dev.firn.write.TableRowOperations;
import dev.firn.write.commit.PinnedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds missing cursor entries from a table's rows.
 *
 * <p>firn commits to a table and to the cursor table separately, so each row names its file,
 * version and batch, from which the entry for its load can be rebuilt. Rows that are newer than the
 * watermark mean that a run has committed a batch without recording it, usually because the run
 * died, or that the cursor table was dropped.
 */
public final class Recovery {
  private Recovery() {}

  /**
   * Returns an entry for each load that the table has but the cursor lacks, oldest batch first.
   * Rows are read only if column statistics show that there may be such loads.
   *
   * @param listed supplies the listed files that are not known to be loaded. The listing provides
   *     each recovered file's size and modification time for its entry
   */
  public static List<Entry.Loaded> missingEntries(
      TableRowOperations rows,
      PinnedTable pinned,
      CursorIndex index,
      Supplier<Stream<SourceFile>> listed) {
    if (index.isRecoveredUpTo(pinned) || !hasMetadataColumns(pinned)) {
      return List.of();
    }
    Map<Instant, List<Entry.Loaded>> batches = batchesWithRows(rows, pinned, index, listed);
    batches.replaceAll((batch, found) -> index.merges().allFilesOfBatch(found));
    // An upsert that only deletes keys leaves no rows, but its snapshot may still be there.
    batches.putAll(index.merges().committedTo(pinned.metadata()));
    if (isLost(index) && pinned.head() != null) {
      addDeletingLoads(rows.deletedKeys().loads(pinned), pinned, batches);
    }
    return batches.values().stream().flatMap(List::stream).toList();
  }

  /** Returns whether the cursor has recorded no batch of the table, and no upsert under way. */
  private static boolean isLost(CursorIndex index) {
    return index.watermark().isEmpty() && index.merges().isEmpty();
  }

  /**
   * Adds the loads of which only tombstones are left, so that their keys stay deleted. Tombstones
   * do not prove that their batch was committed. These loads are therefore recorded with no rows,
   * which leaves their files pending.
   */
  private static void addDeletingLoads(
      List<DeletedKeys.Load> loads, PinnedTable pinned, Map<Instant, List<Entry.Loaded>> batches) {
    Set<List<Object>> known = new HashSet<>();
    batches.forEach((batch, files) -> files.forEach(file -> known.add(List.of(batch, file.url()))));
    for (DeletedKeys.Load load : loads) {
      boolean failed =
          SnapshotAncestors.since(load.parent(), pinned.metadata())
              .filter(later -> later.stream().noneMatch(one -> one.snapshotId() == load.snapshot()))
              .isPresent();
      if (!failed && known.add(List.of(load.batch(), load.url()))) {
        batches
            .computeIfAbsent(load.batch(), unused -> new ArrayList<>())
            .add(new Entry.Loaded(load.url(), load.version(), null, null, 0, load.batch()));
      }
    }
  }

  /** Returns, by batch time, the loads that have rows and are later than the watermark. */
  private static Map<Instant, List<Entry.Loaded>> batchesWithRows(
      TableRowOperations rows,
      PinnedTable pinned,
      CursorIndex index,
      Supplier<Stream<SourceFile>> listed) {
    Instant watermark = index.watermark().orElse(Instant.EPOCH);
    Map<Instant, List<Entry.Loaded>> batches = new TreeMap<>();
    if (!pinned.mayHaveRowsAfter(
        index.inheritedSequence(),
        Expressions.and(
            Expressions.greaterThan(MetadataColumns.BATCH, Micros.of(watermark)),
            Expressions.notNull(MetadataColumns.FILE)))) {
      return batches;
    }
    Map<String, SourceFile> files =
        listed
            .get()
            .collect(Collectors.toMap(SourceFile::url, file -> file, (first, later) -> later));
    rows.count(
        pinned,
        watermark,
        Set.of(),
        count ->
            batches
                .computeIfAbsent(count.batch(), unused -> new ArrayList<>())
                .add(entry(count, files.get(count.url()))));
    return batches;
  }

  /**
   * Returns whether the table has the metadata columns that name each row's file, version and
   * batch.
   */
  public static boolean hasMetadataColumns(PinnedTable pinned) {
    return Stream.of(MetadataColumns.FILE, MetadataColumns.VERSION, MetadataColumns.BATCH)
        .allMatch(pinned::hasColumn);
  }

  private static Entry.Loaded entry(TableRowOperations.Count count, @Nullable SourceFile listed) {
    return listed != null && listed.version().equals(count.version())
        ? new Entry.Loaded(listed, count.rows(), count.batch())
        : new Entry.Loaded(count.url(), count.version(), null, null, count.rows(), count.batch());
  }

  /**
   * Returns the entries that a stream needs when its whole cursor is being rebuilt, and otherwise
   * nothing.
   *
   * <p>Recovery cannot find an upsert's file that has left nothing in the table, so that file
   * becomes pending again. An {@link Entry.Rebuilt} keeps it from winning the ties that it had
   * lost. Merging it could also bring back keys whose deletes have no tombstones, such as those of
   * a release that wrote none. So under {@code delete_when}, intents make the sync merge the
   * recovered files that are still in the source again with it.
   */
  public static List<Entry> entriesForRebuiltCursor(
      StreamSettings settings,
      DeletedKeys deleted,
      PinnedTable pinned,
      CursorIndex index,
      List<Entry.Loaded> recovered) {
    UpsertSettings upsert = settings.upsert();
    if (recovered.isEmpty() || !isLost(index)) {
      return List.of();
    }
    Instant newest = recovered.get(recovered.size() - 1).batch();
    if (upsert == null) {
      // A cursor that has only missed the table's first batch knows the headers.
      return index.headerMapping().columns().isEmpty()
          ? List.of(new Entry.Rebuilt(newest, false))
          : List.of();
    }
    boolean byName = upsert.deleteWhen() != null && deleted.loads(pinned).isEmpty();
    List<Entry> entries = new ArrayList<>(List.of(new Entry.Rebuilt(newest, byName)));
    if (upsert.deleteWhen() != null) {
      entries.addAll(mergesToRepeat(recovered, newest.plusMillis(1)));
    }
    return entries;
  }

  private static List<Entry> mergesToRepeat(List<Entry.Loaded> recovered, Instant after) {
    // A MERGING intent has no effect if it names the version that was loaded last. These intents
    // therefore use the empty string as their version, which no file has.
    return recovered.stream()
        .filter(file -> file.size() != null)
        .<Entry>map(
            file ->
                new Entry.Intent(
                    Entry.Intent.Kind.MERGING,
                    new Entry.Loaded(file.url(), "", null, null, 0, after),
                    null))
        .toList();
  }
}
