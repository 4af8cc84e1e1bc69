package dev.firn.write.removal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.firn.write.commit.NewDataFiles;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.BoundedTable;
import dev.firn.write.spark.SparkNamespace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows to remove from a table's pinned snapshot. A data file that loses all its rows is
 * dropped. One that loses some gets a delete file (merge-on-read), or is replaced by a copy of its
 * other rows (copy-on-write).
 */
public final class RemovalPlan {
  /** Writes the rows that copy-on-write keeps. */
  public interface Copier {
    /**
     * Writes rows as data files, and returns those files.
     *
     * @param layout the table as the files must be written, which has the columns of the rows
     * @param clustered whether each task's rows come one partition after another
     */
    List<DataFile> copy(PinnedTable layout, Dataset<Row> rows, boolean clustered);
  }

  private final StoredRows stored;
  private final PinnedTable pinned;
  private final Map<String, FileScanTask> dropped = new LinkedHashMap<>();
  private final Map<String, FileRows> partlyRemoved = new LinkedHashMap<>();

  RemovalPlan(StoredRows stored) {
    this.stored = stored;
    this.pinned = stored.pinned();
  }

  void drop(FileScanTask file) {
    dropped.put(file.file().location(), file);
  }

  /** Drops a data file of which {@link #remove} has left no row. */
  void dropRest(String location) {
    Optional.ofNullable(partlyRemoved.remove(location)).ifPresent(rows -> drop(rows.file()));
  }

  public boolean drops(FileScanTask file) {
    return dropped.containsKey(file.file().location());
  }

  /** Returns the data files that lose rows. */
  public List<FileScanTask> files() {
    return Stream.concat(
            dropped.values().stream(), partlyRemoved.values().stream().map(FileRows::file))
        .toList();
  }

  /** Adds rows that were read from these data files. */
  public void remove(List<FileScanTask> files, RowSet rows) {
    Map<String, RoaringBitmap> found = new LinkedHashMap<>();
    rows.forEach(found::put);
    // The table's order of files is kept, so that a copy joins files of neighbouring keys.
    for (FileScanTask file : files) {
      String location = file.file().location();
      RoaringBitmap positions = found.remove(location);
      if (positions != null) {
        FileRows all =
            partlyRemoved.computeIfAbsent(
                location, unused -> new FileRows(file, new RoaringBitmap()));
        all.positions().or(positions);
        if (all.positions().getLongCardinality() == file.file().recordCount()) {
          dropRest(location);
        }
      }
    }
    if (!found.isEmpty()) {
      throw new IllegalStateException("Rows were found in other data files: " + found.keySet());
    }
  }

  /**
   * Writes the files that the removal needs, and commits it together with the new data files.
   *
   * @param table the table behind its commit guard
   * @param added the new data files, to which this method adds what it writes
   */
  public void commit(Table table, NewDataFiles added, RemovalMode mode, Copier copier) {
    List<DeleteFile> superseded = new ArrayList<>();
    if (!partlyRemoved.isEmpty()) {
      if (mode.isMergeOnRead(pinned)) {
        writeDeletes(added, superseded);
      } else {
        copyOtherRows(copier);
      }
    }
    dropped.values().stream()
        .flatMap(file -> file.deletes().stream())
        .filter(ContentFileUtil::isFileScoped)
        .forEach(superseded::add);
    // The commit guard lets a compaction pass, but a compaction moves rows into new files. The
    // validations of both commits fail if a data file that loses rows has left the table.
    if (partlyRemoved.isEmpty()) {
      overwrite(table, added, superseded);
    } else {
      addDeletes(table, added, superseded);
    }
  }

  private void writeDeletes(NewDataFiles added, List<DeleteFile> superseded) {
    SparkNamespace spark = stored.spark();
    Table copy =
        SerializableTable.copyOf(
            new BoundedTable(pinned.frozen().table(), spark.taskMemory(), false));
    new DeleteFileWriter(copy, pinned.metadata().formatVersion() >= 3)
        .runOn(
            List.copyOf(partlyRemoved.values()),
            spark.taskRunner(),
            result -> {
              added.deleteFiles().addAll(result.written());
              superseded.addAll(result.superseded());
              result.emptied().forEach(this::dropRest);
            });
  }

  private void copyOtherRows(Copier copier) {
    List<FileScanTask> files = partlyRemoved.values().stream().map(FileRows::file).toList();
    // A row that moves to another data file keeps its id, in a table whose rows have one.
    PinnedTable layout =
        TableUtil.supportsRowLineage(pinned.table())
            ? pinned.frozenWith(MetadataColumns.schemaWithRowLineage(pinned.schema()))
            : pinned;
    Column[] columns =
        layout.schema().columns().stream()
            .map(column -> functions.col(SparkNamespace.quote(column.name())))
            .toArray(Column[]::new);
    boolean clustered =
        files.stream().allMatch(file -> file.file().specId() == pinned.metadata().defaultSpecId());
    Map<String, RoaringBitmap> positions =
        partlyRemoved.values().stream().collect(toMap(FileRows::location, FileRows::positions));
    try (RowSet.Shared removed = RowSet.share(stored.spark().session(), positions)) {
      requireAllOtherRows(
          stored.read(
              files,
              rows ->
                  copier.copy(
                      layout,
                      rows.where(functions.not(StoredRows.isIn(removed))).select(columns),
                      clustered)));
    }
    List.copyOf(partlyRemoved.keySet()).forEach(this::dropRest);
  }

  /** Checks the number of copied rows, which is known exactly unless there are delete files. */
  private void requireAllOtherRows(List<DataFile> copies) {
    long copied = copies.stream().mapToLong(DataFile::recordCount).sum();
    long others =
        partlyRemoved.values().stream()
            .mapToLong(
                rows -> rows.file().file().recordCount() - rows.positions().getLongCardinality())
            .sum();
    boolean exact =
        partlyRemoved.values().stream().allMatch(rows -> rows.file().deletes().isEmpty());
    if (copied > others || (exact && copied < others)) {
      throw new IllegalStateException(
          "%d rows of %s were copied instead of %d".formatted(copied, pinned.name(), others));
    }
  }

  private void overwrite(Table table, NewDataFiles added, List<DeleteFile> superseded) {
    OverwriteFiles overwrite = table.newOverwrite().validateNoConflictingDeletes();
    Optional.ofNullable(pinned.head()).ifPresent(overwrite::validateFromSnapshot);
    overwrite.deleteFiles(
        DataFileSet.of(dropped.values().stream().map(FileScanTask::file).toList()),
        DeleteFileSet.of(superseded));
    added.all().forEach(overwrite::addFile);
    overwrite.commit();
  }

  private void addDeletes(Table table, NewDataFiles added, List<DeleteFile> superseded) {
    RowDelta delta =
        table
            .newRowDelta()
            .validateFromSnapshot(requireNonNull(pinned.head()))
            .validateDataFilesExist(partlyRemoved.keySet())
            .validateDeletedFiles();
    dropped.values().forEach(file -> delta.removeRows(file.file()));
    superseded.forEach(delta::removeDeletes);
    added.deleteFiles().forEach(delta::addDeletes);
    added.all().forEach(delta::addRows);
    delta.commit();
  }
}
