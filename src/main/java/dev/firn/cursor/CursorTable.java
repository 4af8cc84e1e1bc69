package dev.firn.cursor;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.firn.catalog.DataFiles;
import dev.firn.catalog.Lake;
import dev.firn.catalog.LakeTable;
import dev.firn.job.Failure;
import dev.firn.schema.Micros;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The namespace's cursor table. It is read and written without Spark. Safe to share between
 * threads.
 */
public final class CursorTable {
  /** How many commits come between two rounds of upkeep. */
  private static final int TIDY_EVERY = 16;

  /** A reader can be overtaken by a rival's upkeep, which deletes the files that it has merged. */
  private static final RetryPolicy<Object> OVERTAKEN =
      RetryPolicy.builder()
          .handleIf(thrown -> Failure.has(thrown, NotFoundException.class))
          .build();

  private final AtomicBoolean untidy = new AtomicBoolean();
  private final Lake lake;
  private final String name;

  public CursorTable(Lake lake) {
    this(lake, Streams.CURSOR_TABLE);
  }

  private CursorTable(Lake lake, String name) {
    this.lake = lake;
    this.name = name;
  }

  /**
   * Creates a table, commits a row, reads it back and drops the table: all that a sync must be
   * allowed.
   */
  public static void probe(Lake lake) {
    CursorTable probe =
        new CursorTable(lake, "firn_check_" + UUID.randomUUID().toString().substring(0, 8));
    probe.createIfMissing();
    try {
      TableKey key = new TableKey(probe.name, null);
      probe.record(probe.read(key, null), List.of(new Entry.Named(Map.of())));
      probe.read(key, null);
    } finally {
      lake.drop(probe.name, true);
    }
  }

  /**
   * Reads a table's entries, after creating the cursor table if there is none.
   *
   * @param earlier an index that is brought up to date, if it still applies
   */
  public CursorIndex read(TableKey table, @Nullable CursorIndex earlier) {
    return read(lake.load(name).orElseGet(this::createIfMissing), table, earlier);
  }

  /** Reads a table's entries without creating anything. */
  public Optional<CursorIndex> peek(TableKey table) {
    return lake.load(name).map(cursor -> read(cursor, table, null));
  }

  private CursorIndex read(Table cursor, TableKey table, @Nullable CursorIndex earlier) {
    requireOurs(cursor);
    boolean applies =
        earlier != null && earlier.cursor().equals(cursor.uuid()) && earlier.table().equals(table);
    CursorIndex index =
        earlier != null && applies ? earlier : new CursorIndex(cursor.uuid(), table);
    Failsafe.with(OVERTAKEN)
        .run(
            attempt -> {
              if (attempt.isRetry()) {
                cursor.refresh();
              }
              catchUp(cursor, index);
            });
    return index;
  }

  /** Data files never change, so only those that are new to the index are read. */
  private static void catchUp(Table cursor, CursorIndex index) {
    TableKey table = index.table();
    Expression owned =
        Expressions.and(
            Expressions.isNull(CursorRows.TABLE_UUID),
            Expressions.equal(CursorRows.TABLE_NAME, table.name()));
    if (table.uuid() != null) {
      owned = Expressions.or(owned, Expressions.equal(CursorRows.TABLE_UUID, table.uuid()));
    }
    Set<String> live = new HashSet<>();
    DataFiles.forEach(
        cursor.newScan().filter(owned),
        file -> {
          String location = file.file().location();
          live.add(location);
          if (!index.sources().contains(location)) {
            CursorFiles.read(
                cursor,
                file,
                row -> {
                  if (table.owns(CursorRows.owner(row))) {
                    index.add(CursorRows.read(row));
                  }
                });
            index.sources().add(location);
          }
        });
    index.sources().retainAll(live);
  }

  /** Goes through the entries of all tables that were recorded since a time, in no order. */
  public void forEach(Instant since, BiConsumer<TableKey, Recorded> entries) {
    Expression recent = Expressions.greaterThanOrEqual(CursorRows.RECORDED_AT, Micros.of(since));
    scan(
        recent,
        UnaryOperator.identity(),
        row -> {
          Recorded recorded = CursorRows.read(row);
          if (!recorded.at().isBefore(since)) {
            entries.accept(CursorRows.owner(row), recorded);
          }
        });
  }

  /** The URLs of the folders in which files were found, which the source may no longer have. */
  public Set<String> folders() {
    Set<String> folders = new HashSet<>();
    scan(
        Expressions.alwaysTrue(),
        all -> all.select(CursorRows.FILE),
        row -> {
          if (row.getField(CursorRows.FILE) instanceof String url) {
            folders.add(Source.parentOf(url) + "/");
          }
        });
    return folders;
  }

  /** Every row of the data files that may match, if there is a cursor table. */
  private void scan(Expression filter, UnaryOperator<Schema> columns, Consumer<Record> rows) {
    lake.load(name)
        .ifPresent(
            cursor -> {
              requireOurs(cursor);
              Schema wanted = columns.apply(cursor.schema());
              DataFiles.forEach(
                  cursor.newScan().filter(filter),
                  file -> CursorFiles.read(cursor, wanted, file, rows));
            });
  }

  /**
   * Adds entries in one commit, and to the index. Only the cursor table that the index was read
   * from takes them: in a new one they would move the mark past batches that it has never heard of.
   */
  public void record(CursorIndex index, List<? extends Entry> entries) {
    if (entries.isEmpty()) {
      return;
    }
    Table cursor =
        lake.load(name)
            .filter(now -> now.uuid().equals(index.cursor()))
            .orElseThrow(() -> new NoSuchTableException("%s was dropped during the run", name));
    Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    DataFile file =
        CursorFiles.write(
            cursor,
            rows ->
                entries.forEach(
                    entry ->
                        rows.accept(CursorRows.write(cursor.schema(), index.table(), entry, now))));
    synchronized (this) { // Streams of one run need not race each other.
      cursor.newAppend().appendFile(file).commit();
      if (cursor.currentSnapshot().sequenceNumber() % TIDY_EVERY == 0 && !lake.isRehearsal()) {
        untidy.set(true);
      }
    }
    entries.forEach(entry -> index.add(new Recorded(entry, now)));
    index.sources().add(file.location());
  }

  /** Does the table's upkeep if it is due. A rival that was first has done it too. */
  public void tidy() {
    if (untidy.getAndSet(false)) {
      try {
        synchronized (this) {
          lake.load(name).ifPresent(cursor -> new CursorUpkeep(lake, cursor).tidy());
        }
      } catch (ValidationException | CommitFailedException | NotFoundException rivalWasFirst) {
        // What is left waits for the next round.
      }
    }
  }

  private synchronized LakeTable createIfMissing() {
    try {
      return lake.load(name)
          .orElseGet(
              () -> lake.create(name, CursorRows.SCHEMA, PartitionSpec.unpartitioned(), Map.of()));
    } catch (AlreadyExistsException lostRace) {
      return lake.load(name).orElseThrow(() -> lostRace);
    }
  }

  private void requireOurs(Table cursor) {
    for (NestedField column : CursorRows.SCHEMA.columns()) {
      if (!column.type().equals(cursor.schema().findType(column.name()))) {
        throw Failure.needsPerson(
            "The table %s.%s is not firn's cursor: it lacks the column %s (%s). Rename or drop it; firn rebuilds its cursor from the rows."
                .formatted(lake.namespace(), name, column.name(), column.type()));
      }
    }
  }
}
