package dev.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.firn.bench.SoakFiles.Audit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Uploads the changes of one upsert stream of a soak, and audits its table against a model: each
 * key has the row of its change with the greatest version, unless that change is a delete.
 */
final class SoakUpserts {
  static final int KEYS = 500;

  private static final int MOST_ROWS = 10_000;

  /** A change may be older than those of this many earlier files. */
  private static final int MOST_FILES_LATE = 5;

  /** One row of a file. No two changes have the same version. */
  record Change(long id, long version, boolean deletes) {}

  private final SoakFiles files;
  private final String stream;
  private final List<Change> begun = new CopyOnWriteArrayList<>();
  private final List<Change> finished = new CopyOnWriteArrayList<>();
  private int uploads;

  SoakUpserts(SoakFiles files, String stream) {
    this.files = files;
    this.stream = stream;
  }

  /** Returns the settings of such a stream, whose table has this {@code write.merge.mode}. */
  static Map<String, Object> settings(String mergeMode) {
    return Map.of(
        "mode", "upsert",
        "key", List.of("id"),
        "order_by", "version",
        "delete_when", "op = 'D'",
        "table_properties", Map.of("write.merge.mode", mergeMode));
  }

  synchronized void upload(Random random, int rows) {
    uploads++;
    List<Change> changes = new ArrayList<>();
    StringBuilder text = new StringBuilder("id,version,op,note\n");
    for (int row = 0; row < rows; row++) {
      long time = uploads + random.nextInt(MOST_FILES_LATE + 1);
      Change change =
          new Change(
              random.nextInt(KEYS),
              (time << Integer.SIZE) + (long) uploads * MOST_ROWS + row,
              random.nextInt(5) == 0);
      changes.add(change);
      text.append(change.id).append(',').append(change.version);
      text.append(change.deletes ? ",D," : ",U,");
      text.append(SoakFiles.quoted(SoakFiles.note(change.version))).append('\n');
    }
    begun.addAll(changes);
    files.put(stream, uploads, ".csv", text.toString().getBytes(UTF_8));
    finished.addAll(changes);
  }

  List<Change> uploaded() {
    return List.copyOf(finished);
  }

  /**
   * Audits the table, which must have had the changes in {@code due}, and may have had any other. A
   * key counts as lost if it is missing or has an older row, and as duplicated if it has two rows.
   */
  Audit audit(List<Change> due) {
    Map<Change, Object> notes = new HashMap<>();
    List<Change> rows = new ArrayList<>();
    files.scan(
        stream,
        List.of("id", "version", "note"),
        row -> {
          Change change =
              new Change((Long) row.getField("id"), (Long) row.getField("version"), false);
          rows.add(change);
          notes.put(change, row.getField("note"));
        });
    Set<Change> known = new HashSet<>(begun);
    Map<Long, Long> versions = newestVersions(rows);
    long duplicated = rows.size() - versions.size();
    long wrong =
        rows.stream()
            .filter(
                row -> !known.contains(row) || !SoakFiles.note(row.version).equals(notes.get(row)))
            .count();
    // A missing key is as new as its newest delete.
    newestVersions(known.stream().filter(Change::deletes).toList()).forEach(versions::putIfAbsent);
    long lost =
        newestVersions(due).entrySet().stream()
            .filter(newest -> versions.getOrDefault(newest.getKey(), 0L) < newest.getValue())
            .count();
    return new Audit(lost, duplicated, wrong);
  }

  private static Map<Long, Long> newestVersions(List<Change> changes) {
    Map<Long, Long> newest = new HashMap<>();
    changes.forEach(change -> newest.merge(change.id, change.version, Math::max));
    return newest;
  }
}
