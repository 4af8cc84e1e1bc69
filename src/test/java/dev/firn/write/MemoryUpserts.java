package dev.firn.write;

import dev.firn.source.spi.SourceFile;
import dev.firn.write.MemoryRows.Row;
import dev.firn.write.commit.PinnedTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Stands in for the table of tombstones, for a namespace that has one other table. It also logs
 * that table's commits, from which a test can tell what is loaded without asking the cursor.
 */
public final class MemoryUpserts implements DeletedKeys {
  /**
   * A commit of an upsert or an unload.
   *
   * @param read all the rows of the files, including deletes
   * @param removed the URLs of the files whose earlier loads the commit removed
   * @param after the table's rows after the commit
   * @param ends under mode: history, where each of those rows ends
   */
  public record Commit(
      List<SourceFile> files,
      List<Row> read,
      Set<String> removed,
      boolean overwrite,
      List<Row> after,
      Map<Row, Long> ends) {}

  private record Tombstone(Load load, Row row) {}

  private static final ComparedColumns COLUMNS = new ComparedColumns(List.of(), List.of());

  public final List<Commit> commits = new CopyOnWriteArrayList<>();

  /** Every delete that was ever given a tombstone, whether or not its commit succeeded. */
  public final List<Row> attempted = new CopyOnWriteArrayList<>();

  private final List<Tombstone> tombstones = new CopyOnWriteArrayList<>();

  void add(PinnedTable pinned, long snapshot, Row delete) {
    attempted.add(delete);
    tombstones.add(
        new Tombstone(
            new Load(
                delete.file(), delete.version(), delete.batch(), snapshot, pinned.head(), COLUMNS),
            delete));
  }

  List<Row> deletesOf(List<Load> loads) {
    return tombstones.stream().filter(one -> loads.contains(one.load)).map(Tombstone::row).toList();
  }

  @Override
  public List<Load> loads(PinnedTable pinned) {
    return tombstones.stream().map(Tombstone::load).distinct().toList();
  }

  @Override
  public void forget(PinnedTable pinned, List<Load> loads) {
    tombstones.removeIf(tombstone -> loads.contains(tombstone.load));
  }
}
