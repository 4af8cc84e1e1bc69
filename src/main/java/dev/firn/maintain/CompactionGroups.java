package dev.firn.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.DataFiles;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.Entry;
import dev.firn.cursor.TableKey;
import dev.firn.job.DeliverySettings;
import dev.firn.job.StreamSettings;
import dev.firn.read.DataFileGroups;
import dev.firn.schema.MetadataColumns;
import dev.firn.write.commit.PinnedTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Divides a table's data files into groups that a compaction does not merge with each other, so
 * that deliveries stay in data files of their own.
 *
 * <p>A data file's delivery is judged from the bounds of its {@code _source_file} column. A wrong
 * judgement changes no row, and at worst makes a later restatement rewrite a data file.
 */
final class CompactionGroups {
  /** A file is small if it is below this fraction of the target size, as in Iceberg's default. */
  private static final double SMALL_FILE_RATIO = 0.75;

  private CompactionGroups() {}

  /**
   * Returns whether a stream with these settings may have deliveries that can be restated. A
   * manifest decides that for itself.
   */
  static boolean areNeededBy(StreamSettings stream) {
    DeliverySettings delivery = stream.delivery();
    return delivery != null
        && (delivery.replaces() == DeliverySettings.Replaces.DELIVERY
            || delivery.manifest() != null)
        && stream.upsert() == null;
  }

  static List<List<FileScanTask>> of(CatalogNamespace namespace, PinnedTable pinned) {
    NestedField column = pinned.schema().caseInsensitiveFindField(MetadataColumns.FILE);
    if (column == null) {
      return List.of(allFiles(pinned.table()));
    }
    List<FileScanTask> files = new ArrayList<>();
    DataFiles.forEach(
        pinned.table().newScan().includeColumnStats(List.of(column.name())), files::add);
    Set<String> urls =
        files.stream().flatMap(task -> bounds(task, column).stream()).collect(toSet());
    Map<String, String> deliveries = restatableDeliveries(namespace, pinned, urls);
    return DataFileGroups.of(
        files,
        task -> {
          List<String> names =
              bounds(task, column).stream()
                  .flatMap(url -> Stream.ofNullable(deliveries.get(url)))
                  .toList();
          return names.size() == 2 && names.get(0).equals(names.get(1))
              ? Optional.of(names.get(0))
              : Optional.empty();
        },
        FileScanTask::length);
  }

  /** Returns the delivery of each of these files, leaving out those that cannot be restated. */
  private static Map<String, String> restatableDeliveries(
      CatalogNamespace namespace, PinnedTable pinned, Set<String> urls) {
    Map<String, String> recorded = new HashMap<>();
    Set<String> restatable = new HashSet<>();
    new CursorTable(namespace)
        .forEachOf(
            new TableKey(pinned.name(), pinned.uuid()),
            entry -> {
              if (entry instanceof Entry.Loaded file
                  && file.delivery() != null
                  && urls.contains(file.url())) {
                recorded.put(file.url(), file.delivery());
              } else if (entry instanceof Entry.Delivered delivered
                  && delivered.delivery().replaces() == DeliverySettings.Replaces.DELIVERY) {
                restatable.add(delivered.delivery().name());
              }
            });
    Map<String, String> deliveries = new HashMap<>();
    for (String url : urls) {
      String name = recorded.get(url);
      if (name == null) {
        // A rebuilt cursor does not know a file's delivery, and its folder is the best guess.
        deliveries.put(url, StringUtils.substringBeforeLast(url, "/"));
      } else if (restatable.contains(name)) {
        deliveries.put(url, name);
      }
    }
    return deliveries;
  }

  static List<FileScanTask> allFiles(Table table) {
    List<FileScanTask> files = new ArrayList<>();
    DataFiles.forEach(table.newScan(), files::add);
    return files;
  }

  /** Returns the lower and the upper bound of a column, leaving out one that is missing. */
  private static List<String> bounds(FileScanTask task, NestedField column) {
    return Stream.concat(
            bound(task.file().lowerBounds(), column), bound(task.file().upperBounds(), column))
        .toList();
  }

  private static Stream<String> bound(
      @Nullable Map<Integer, ByteBuffer> bounds, NestedField column) {
    return Stream.ofNullable(bounds == null ? null : bounds.get(column.fieldId()))
        .map(bytes -> UTF_8.decode(bytes.duplicate()).toString());
  }

  /**
   * Counts the small data files of one group. A small file that is the only one in its partition is
   * not counted, because there is nothing to compact it with.
   */
  static int countCompactable(List<FileScanTask> group, long targetSize) {
    Map<List<Object>, Integer> partitions = new HashMap<>();
    for (FileScanTask task : group) {
      if (task.length() < SMALL_FILE_RATIO * targetSize) {
        partitions.merge(
            List.of(task.spec().specId(), task.spec().partitionToPath(task.partition())),
            1,
            Integer::sum);
      }
    }
    return partitions.values().stream().mapToInt(files -> files > 1 ? files : 0).sum();
  }

  /** Returns whether a compaction without a sort might rewrite any file of a group. */
  static boolean mayNeedRewriting(List<FileScanTask> group, long targetSize) {
    return countCompactable(group, targetSize) > 0
        || group.stream().anyMatch(task -> task.length() > targetSize || !task.deletes().isEmpty());
  }
}
