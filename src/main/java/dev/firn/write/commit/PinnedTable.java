package dev.firn.write.commit;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.DataFiles;
import dev.firn.catalog.ForwardingOperations;
import dev.firn.catalog.SnapshotAncestors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * A table's metadata as it was at one moment. A batch is planned against it, and commits only if
 * the table's rows and schema have not changed since.
 */
public record PinnedTable(String name, CatalogTable table, TableMetadata metadata) {

  /**
   * Loads a table from the catalog and pins its current state. Returns empty if the table does not
   * exist.
   */
  public static Optional<PinnedTable> take(CatalogNamespace namespace, String name) {
    return namespace
        .load(name)
        .map(table -> new PinnedTable(name, table, table.operations().current()));
  }

  /** Returns the id of the pinned snapshot, or null if the table has none. */
  public @Nullable Long head() {
    return SnapshotAncestors.head(metadata);
  }

  /**
   * Returns a read-only table that shows the rows of the given snapshot under the pinned schema.
   */
  public PinnedTable readOnlyAt(long snapshot) {
    return frozenAs(
        TableMetadata.buildFrom(metadata)
            .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
            .discardChanges()
            .build());
  }

  /** Returns a read-only table that stays as it was pinned, whoever refreshes it. */
  public PinnedTable frozen() {
    return frozenAs(metadata);
  }

  /** Returns a {@link #frozen} table that has further columns, for writing data files. */
  public PinnedTable frozenWith(Schema wider) {
    return frozenAs(
        TableMetadata.buildFrom(metadata)
            .setCurrentSchema(wider, Math.max(metadata.lastColumnId(), wider.highestFieldId()))
            .discardChanges()
            .build());
  }

  private PinnedTable frozenAs(TableMetadata fixed) {
    TableOperations operations =
        new ForwardingOperations(table.operations()) {
          @Override
          public TableMetadata current() {
            return fixed;
          }

          @Override
          public TableMetadata refresh() {
            return fixed;
          }

          @Override
          public void commit(TableMetadata base, TableMetadata updated) {
            throw new IllegalStateException("A commit to a read-only view of " + name);
          }
        };
    return new PinnedTable(name, new CatalogTable(operations, table.name()), fixed);
  }

  public String uuid() {
    return metadata.uuid();
  }

  /**
   * Returns whether the table is unchanged since it was pinned: it has the same schema, and every
   * later commit is a compaction.
   */
  public boolean isUnchanged(TableMetadata now) {
    return isUnchanged(now, head());
  }

  /**
   * Returns whether the table has the pinned schema, and every commit after the snapshot {@code
   * head} is a compaction.
   */
  public boolean isUnchanged(TableMetadata now, @Nullable Long head) {
    return now.uuid().equals(uuid())
        && now.schema().sameSchema(schema())
        && SnapshotAncestors.since(head, now)
            .filter(
                chain ->
                    chain.stream()
                        .allMatch(snapshot -> DataOperations.REPLACE.equals(snapshot.operation())))
            .isPresent();
  }

  /**
   * Returns the total size of the data files. It reads the manifests, because not every catalog
   * keeps snapshot summaries.
   */
  public long bytes() {
    AtomicLong bytes = new AtomicLong();
    DataFiles.forEach(table.newScan(), file -> bytes.addAndGet(file.length()));
    return bytes.get();
  }

  /** Returns whether the table has a column of this name, ignoring case. */
  public boolean hasColumn(String name) {
    return schema().caseInsensitiveFindField(name) != null;
  }

  public Schema schema() {
    return metadata.schema();
  }

  /**
   * Returns whether the data files' statistics allow rows that match the filter. Call it before
   * writing, because a write refreshes the table and this method then sees the newer snapshot.
   */
  public boolean mayHaveRows(Expression filter) {
    return mayHaveRowsAfter(0, filter);
  }

  /**
   * Returns whether a data file newer than a sequence number may have rows that match the filter.
   * The caller can thus exclude data files that were written before a column was added, which have
   * no statistics for the column and so match any filter.
   *
   * @param sequence the data sequence number up to which files are skipped, or 0 to consider all
   *     data files
   */
  public boolean mayHaveRowsAfter(long sequence, Expression filter) {
    if (head() == null) {
      return false;
    }
    try (CloseableIterable<FileScanTask> files =
        table.newScan().caseSensitive(false).filter(filter).planFiles()) {
      for (FileScanTask task : files) {
        if (sequence == 0 || task.file().dataSequenceNumber() > sequence) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
