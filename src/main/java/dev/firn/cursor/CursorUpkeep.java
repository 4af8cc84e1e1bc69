package dev.firn.cursor;

import dev.firn.catalog.DataFiles;
import dev.firn.catalog.Expiry;
import dev.firn.catalog.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Keeps the cursor table small. Each table's entries are merged apart from the others', and a file
 * only with as much again, so there are few files and an entry is rewritten only a few times.
 */
public final class CursorUpkeep {
  /** Sized so that a merge takes seconds. */
  private static final long LARGE_FILE = 32L << 20;

  private static final int MOST_AT_ONCE = 1000;
  private static final int WORTH_MERGING = 4;

  /** Enough for a reader to finish with the snapshot that it started on. */
  private static final int SNAPSHOTS_KEPT = 20;

  private static final Duration SNAPSHOT_LIFE = Duration.ofMinutes(1);

  /** How many data files of what size were merged into how many. */
  public record Merged(int files, long bytes, int into) {}

  private final Lake lake;
  private final Table cursor;

  public CursorUpkeep(Lake lake, Table cursor) {
    this.lake = lake;
    this.cursor = cursor;
  }

  /** What is cheap enough to do along the way. */
  void tidy() {
    merge(CursorUpkeep::ripe, WORTH_MERGING);
    lake.mergeManifests(cursor);
    if (Expiry.obstacle(lake, cursor).isEmpty()) {
      String tidies = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
      if (Expiry.expire(cursor, SNAPSHOT_LIFE, SNAPSHOTS_KEPT) > 0
          && !cursor.properties().containsKey(tidies)) {
        cursor.updateProperties().set(tidies, "true").commit();
      }
    }
  }

  /** Merges all the small files of each table. */
  public Merged mergeAll() {
    return merge(files -> files, 2);
  }

  /** Of files from the smallest up, those to the last that is no larger than all before it. */
  private static List<FileScanTask> ripe(List<FileScanTask> files) {
    int end = 0;
    long before = 0;
    for (int i = 0; i < files.size(); i++) {
      long rows = files.get(i).file().recordCount();
      end = rows <= before ? i + 1 : end;
      before += rows;
    }
    return files.subList(0, end);
  }

  private Merged merge(UnaryOperator<List<FileScanTask>> choose, int fewest) {
    Snapshot head = cursor.currentSnapshot();
    if (head == null) {
      return new Merged(0, 0, 0);
    }
    List<List<FileScanTask>> groups =
        smallFilesByTable().stream().map(choose).filter(files -> files.size() >= fewest).toList();
    List<DataFile> old = groups.stream().flatMap(List::stream).map(FileScanTask::file).toList();
    if (!old.isEmpty()) {
      List<DataFile> merged = groups.stream().map(this::rewrite).toList();
      RewriteFiles rewrite = cursor.newRewrite().validateFromSnapshot(head.snapshotId());
      old.forEach(rewrite::deleteFile);
      merged.forEach(rewrite::addFile);
      try {
        rewrite.commit();
      } catch (ValidationException | CommitFailedException rivalWasFirst) {
        merged.forEach(file -> cursor.io().deleteFile(file.location()));
        throw rivalWasFirst;
      }
    }
    return new Merged(
        old.size(), old.stream().mapToLong(DataFile::fileSizeInBytes).sum(), groups.size());
  }

  /** The statistics tell whose entries a file has; files that mix tables stay among themselves. */
  private List<List<FileScanTask>> smallFilesByTable() {
    int uuid = cursor.schema().findField(CursorRows.TABLE_UUID).fieldId();
    Map<List<Object>, List<FileScanTask>> groups = new HashMap<>();
    DataFiles.forEach(
        cursor.newScan().includeColumnStats(List.of(CursorRows.TABLE_UUID)),
        task -> {
          DataFile file = task.file();
          if (file.fileSizeInBytes() < LARGE_FILE) {
            List<Object> owner =
                Stream.of(file.lowerBounds(), file.upperBounds())
                    .<Object>map(
                        bounds -> Optional.ofNullable(bounds).map(known -> known.get(uuid)))
                    .toList();
            groups.computeIfAbsent(owner, unused -> new ArrayList<>()).add(task);
          }
        });
    return groups.values().stream()
        .map(
            files ->
                files.stream()
                    .sorted(Comparator.comparing(task -> task.file().recordCount()))
                    .limit(MOST_AT_ONCE)
                    .toList())
        .toList();
  }

  /** Loads from before a full refresh are left out, or each refresh would add all its files. */
  private DataFile rewrite(List<FileScanTask> files) {
    Map<TableKey, Instant> refreshes = new HashMap<>();
    // Newest first, so that a refresh is met before what it has replaced, and in one pass.
    List<FileScanTask> inOrder =
        files.stream()
            .sorted(
                Comparator.comparing(
                        (FileScanTask task) ->
                            Objects.requireNonNullElse(task.file().dataSequenceNumber(), 0L))
                    .reversed())
            .toList();
    return CursorFiles.write(
        cursor,
        merged ->
            inOrder.forEach(
                file ->
                    CursorFiles.read(
                        cursor,
                        file,
                        row -> {
                          if (stillCounts(row, refreshes)) {
                            merged.accept(row);
                          }
                        })));
  }

  private static boolean stillCounts(Record row, Map<TableKey, Instant> refreshes) {
    Entry entry = CursorRows.read(row).entry();
    TableKey owner = CursorRows.owner(row);
    if (entry instanceof Entry.Refreshed refresh) {
      refreshes.merge(owner, refresh.batch(), ObjectUtils::max);
    }
    return !(entry instanceof Entry.Loaded load
        && load.batch().isBefore(refreshes.getOrDefault(owner, Instant.MIN)));
  }
}
