package dev.firn.write.removal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import dev.firn.schema.MetadataColumns;
import dev.firn.schema.value.Micros;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.CachedRows;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored rows of some source files. Column statistics decide for most data files, and the
 * {@code _source_file} column of the others is read.
 */
public final class SourceFileSearch {
  /** How many of a data file's rows came from the source files. */
  private enum Share {
    NONE,
    UNKNOWN,
    ALL
  }

  private SourceFileSearch() {}

  /** Returns the plan that removes the rows of these source files, and no other rows. */
  public static RemovalPlan plan(StoredRows stored, Set<String> urls) {
    PinnedTable pinned = stored.pinned();
    RemovalPlan plan = new RemovalPlan(stored);
    NestedField column = pinned.schema().caseInsensitiveFindField(MetadataColumns.FILE);
    if (urls.isEmpty() || column == null) {
      return plan;
    }
    NavigableSet<ByteBuffer> sorted = sorted(urls);
    List<FileScanTask> undecided = new ArrayList<>();
    for (FileScanTask task : stored.files(List.of(column.name()))) {
      Share share = shareByStatistics(task.file(), column.fieldId(), sorted);
      if (share == Share.ALL) {
        plan.drop(task);
      } else if (share == Share.UNKNOWN) {
        undecided.add(task);
      }
    }
    if (!undecided.stream().allMatch(SourceColumnCheck::canRead)) {
      plan.remove(
          undecided,
          findWithSpark(
              stored, undecided, functions.col(MetadataColumns.FILE).isin(urls.toArray())));
      return plan;
    }
    List<SourceColumnCheck.Result> results = new ArrayList<>();
    String mapping = pinned.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    new SourceColumnCheck(pinned.table().io(), pinned.schema(), column, mapping, Set.copyOf(urls))
        .runOn(undecided, stored.spark().taskRunner(), results::add);
    plan.remove(undecided, RowSet.union(results.stream().map(result -> result.rows()).toList()));
    results.forEach(result -> result.whole().forEach(plan::dropRest));
    return plan;
  }

  /**
   * Returns the plan that removes the rows of these source files, and the rows that some batches
   * loaded from other source files.
   */
  public static RemovalPlan plan(
      StoredRows stored, Set<String> urls, Map<String, Set<Instant>> loads) {
    RemovalPlan plan = plan(stored, urls);
    if (loads.isEmpty()) {
      return plan;
    }
    NestedField column = stored.pinned().schema().caseInsensitiveFindField(MetadataColumns.FILE);
    NavigableSet<ByteBuffer> sorted = sorted(loads.keySet());
    List<FileScanTask> files =
        stored.files(List.of(column.name())).stream()
            .filter(task -> !plan.drops(task))
            .filter(task -> shareByStatistics(task.file(), column.fieldId(), sorted) != Share.NONE)
            .toList();
    if (!files.isEmpty()) {
      plan.remove(files, findWithSpark(stored, files, isFrom(Set.of(), loads)));
    }
    return plan;
  }

  /** Returns the condition, which is never null, that a stored row is from these files or loads. */
  public static Column isFrom(Set<String> urls, Map<String, Set<Instant>> loads) {
    Column isOfFile = functions.col(MetadataColumns.FILE).isin(urls.toArray()).eqNullSafe(true);
    // One set of texts, because a condition for each batch could be too deep for Spark.
    Set<String> wanted = new HashSet<>();
    loads.forEach(
        (url, batches) -> batches.forEach(batch -> wanted.add(Micros.of(batch) + " " + url)));
    Column load =
        functions.expr(
            "concat(cast(unix_micros(%s) as string), ' ', %s)"
                .formatted(MetadataColumns.BATCH, MetadataColumns.FILE));
    return wanted.isEmpty() ? isOfFile : isOfFile.or(load.isin(wanted.toArray()).eqNullSafe(true));
  }

  private static NavigableSet<ByteBuffer> sorted(Set<String> urls) {
    return urls.stream()
        .map(url -> ByteBuffer.wrap(url.getBytes(UTF_8)))
        .collect(toCollection(() -> new TreeSet<>(Comparators.unsignedBytes())));
  }

  /** Finds the rows that meet a condition, also in data files that are encrypted or not Parquet. */
  private static RowSet findWithSpark(
      StoredRows stored, List<FileScanTask> files, Column condition) {
    return RowSet.union(
        stored.read(
            files,
            table ->
                CachedRows.uncopied(
                        table.where(condition).select(StoredRows.dataFile(), StoredRows.position()))
                    .summarise(
                        rows -> {
                          RowSet found = new RowSet();
                          rows.forEachRemaining(row -> found.add(row.getString(0), row.getLong(1)));
                          return found;
                        })));
  }

  /**
   * Returns NONE or ALL if a data file's statistics prove it. Truncated bounds still enclose every
   * value, but they need not be values themselves. Even exact bounds say nothing of the values
   * between them, so only equal bounds can prove ALL.
   */
  private static Share shareByStatistics(DataFile file, int column, NavigableSet<ByteBuffer> urls) {
    Long nulls = statistic(file.nullValueCounts(), column);
    ByteBuffer lower = statistic(file.lowerBounds(), column);
    ByteBuffer upper = statistic(file.upperBounds(), column);
    if (Objects.equals(nulls, file.recordCount())) {
      return Share.NONE;
    }
    if (lower == null || upper == null) {
      return Share.UNKNOWN;
    }
    ByteBuffer first = urls.ceiling(lower);
    if (first == null || Comparators.unsignedBytes().compare(first, upper) > 0) {
      return Share.NONE;
    }
    return lower.equals(upper) && Objects.equals(nulls, 0L) ? Share.ALL : Share.UNKNOWN;
  }

  private static <T> @Nullable T statistic(@Nullable Map<Integer, T> byColumn, int column) {
    return byColumn == null ? null : byColumn.get(column);
  }
}
