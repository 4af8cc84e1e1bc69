package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.ParquetFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests what upserts and replacements read and write, by copy-on-write and by merge-on-read. */
class UpsertModesIT extends LocalRun {
  private static final String ON_READ = "write.merge.mode: merge-on-read";

  /** Streams that get the same files. The columns id and name identify the same rows. */
  private static final Map<String, String> LAYOUTS =
      Map.of(
          "copy2",
          "key: name, partition_by: [part]",
          "copy3",
          "key: [name, id], table_properties: {format-version: 3}",
          "read2",
          "key: id, partition_by: ['bucket(3, id)'], table_properties: {%s}".formatted(ON_READ),
          "read3",
          "key: name, table_properties: {format-version: 3, %s}".formatted(ON_READ));

  /** Endings that Java and UTF-8 put in different orders, or that differ only in case. */
  private static final List<String> ENDINGS = List.of("a", "A", "～", "😀", "'");

  private record Change(
      int id, int seq, boolean deletes, String part, int file, int time, int line) {
    static final Comparator<Change> OLDEST_FIRST =
        Comparator.comparing(Change::seq).thenComparing(Change::time).thenComparing(Change::line);

    /** Returns a name that is cut short in a data file's bounds, for half of the ids. */
    String name() {
      return "k".repeat(id % 2 * 15) + ENDINGS.get(id % ENDINGS.size()) + id / 10;
    }

    String stored() {
      return "%d|%d|%s|%d-%d".formatted(id, seq, part, time, line);
    }
  }

  /** The rows and tombstones that the rules of the manual leave. */
  private static final class Model {
    final List<Change> rows = new ArrayList<>();
    final List<Change> tombstones = new ArrayList<>();

    void remove(int file) {
      rows.removeIf(row -> row.file() == file);
      tombstones.removeIf(row -> row.file() == file);
    }

    void upsert(List<Change> batch) {
      for (Change change :
          batch.stream()
              .collect(toMap(Change::id, row -> row, BinaryOperator.maxBy(Change.OLDEST_FIRST)))
              .values()) {
        if (Stream.concat(rows.stream(), tombstones.stream())
            .noneMatch(
                old -> old.id() == change.id() && Change.OLDEST_FIRST.compare(old, change) > 0)) {
          rows.removeIf(old -> old.id() == change.id());
          Stream.of(change).filter(row -> !row.deletes()).forEach(rows::add);
        }
      }
      batch.stream().filter(Change::deletes).forEach(tombstones::add);
    }
  }

  private List<Change> upload(Random random, int file, int time, boolean deletes)
      throws IOException {
    int first = random.nextInt(30);
    List<Change> rows =
        IntStream.range(0, 12)
            .mapToObj(
                line ->
                    new Change(
                        first + random.nextInt(20),
                        random.nextInt(4),
                        deletes && random.nextInt(5) == 0,
                        "p" + random.nextInt(2),
                        file,
                        time,
                        line))
            .toList();
    String text =
        rows.stream()
            .map(row -> "%s|%s|%s".formatted(row.stored(), row.name(), row.deletes() ? "D" : "U"))
            .collect(joining("\n", "id|seq|part|origin|name|op\n", "\n"));
    for (String stream : LAYOUTS.keySet()) {
      Files.setLastModifiedTime(
          write(stream + "/f" + file + ".csv", text), FileTime.from(time, TimeUnit.SECONDS));
    }
    return rows;
  }

  @Test
  void everyLayoutFollowsTheModel() throws IOException {
    Random random = new Random(Long.getLong("seed", 16));
    String streams =
        LAYOUTS.entrySet().stream()
            .map(stream -> "%s: {%s}".formatted(stream.getKey(), stream.getValue()))
            .collect(joining(", ", "--set=streams={", "}"));
    String upsert =
        "--set=defaults={mode: upsert, order_by: seq, delete_when: op = 'D', on_rewrite: replace}";
    Model model = new Model();
    // The tables start as appended ones, in which a key can have several rows.
    model.rows.addAll(upload(random, 0, 5000, false));
    model.rows.addAll(upload(random, 1, 5001, false));
    firn("sync", streams.replaceAll("key: (\\w+|\\[.*?]), ", "")).expect(0);

    int rounds = Integer.getInteger("rounds", 3);
    for (int round = 1; round <= rounds; round++) {
      List<Change> batch = new ArrayList<>();
      int time = 100 * random.nextInt(100) + 2 * round;
      batch.addAll(upload(random, round + 1, time, round > 1));
      if (round % 2 == 0) {
        int replaced = 1 + random.nextInt(round);
        model.remove(replaced);
        batch.addAll(upload(random, replaced, time + 1, true));
      }
      model.upsert(batch);
      firn("sync", streams, upsert).expect(0);
      assertTablesMatch(model);
    }
    firn("unload", "--file=/f0.csv", streams, upsert).expect(0);
    model.remove(0);
    assertTablesMatch(model);
    assertThat(
            query(
                forEachTable(
                    "select '%1$s', content, file_format from firn.firn.%1$s.all_delete_files")))
        .containsOnly("read2|1|PARQUET", "read3|1|PUFFIN");
  }

  private static String forEachTable(String select) {
    return LAYOUTS.keySet().stream().map(select::formatted).collect(joining(" union all "));
  }

  private void assertTablesMatch(Model model) {
    assertThat(query(forEachTable("select '%1$s', id, seq, part, origin from %1$s")))
        .containsExactlyInAnyOrderElementsOf(
            LAYOUTS.keySet().stream()
                .flatMap(table -> model.rows.stream().map(row -> table + "|" + row.stored()))
                .toList());
  }

  /** Returns the data file of each row, by the row's id. */
  private Map<String, Path> dataFiles() {
    return query("select id, _file from s").stream()
        .map(row -> row.split("\\|", 2))
        .collect(toMap(row -> row[0], row -> Path.of(row[1].replaceFirst("^file:", ""))));
  }

  /** Runs a sync that fails if it opens one of these data files. */
  private void syncWithout(List<Path> files, String... settings) throws IOException {
    Map<Path, byte[]> contents = new HashMap<>();
    for (Path file : files) {
      contents.put(file, Files.readAllBytes(file));
      Files.delete(file);
    }
    sync(0, settings);
    for (Path file : files) {
      Files.write(file, contents.get(file));
    }
  }

  @Test
  void onlyFilesAroundAKeyAreReadAndOnlyFilesWithAChangedRowAreRewritten() throws IOException {
    for (int id = 10; id <= 50; id += 10) {
      write("s/" + id + ".csv", "id,seq\n%d,1\n%d,1\n".formatted(id, id + 2));
    }
    sync(0, "max_batch_files=1");
    Map<String, Path> before = dataFiles();

    // The keys are a newer row, a new key within a file's range, one between files, an older row.
    write("s/changes.csv", "id,seq\n10,2\n31,2\n45,2\n52,0\n");
    syncWithout(
        List.of(before.get("20"), before.get("40")), "mode=upsert", "key=id", "order_by=seq");

    Map<String, Path> after = dataFiles();
    assertThat(before.keySet().stream().filter(id -> !after.get(id).equals(before.get(id))))
        .containsExactlyInAnyOrder("10", "12");
    assertThat(query("select id from s where seq <> 1 order by id"))
        .containsExactly("10", "31", "45");
  }

  @Test
  void otherBucketsAreNotReadAndMergeOnReadRewritesNothing() throws IOException {
    String[] settings = {
      "mode=upsert",
      "key=id",
      "partition_by=['bucket(2, id)']",
      "table_properties={write.metadata.metrics.default: none, %s}".formatted(ON_READ)
    };
    write("s/1.csv", "id,v\né1,1\né2,1\né3,1\né4,1\né5,1\né6,1\né7,1\né8,1\n");
    sync(0, settings);
    Map<String, Path> before = dataFiles();
    Path changed = before.remove("é1");
    List<Path> others =
        before.values().stream().filter(file -> !file.equals(changed)).distinct().toList();

    write("s/2.csv", "id,v\né1,2\n");
    syncWithout(others, settings);

    assertThat(others).hasSize(1);
    assertThat(dataFiles()).containsAllEntriesOf(before).hasSize(8);
    assertThat(query("select id from s where v = 2")).containsExactly("é1");
  }

  @Test
  void maintenanceKeepsTheDeletesThatApplyAndRemovesTheOthers() {
    String streams =
        "--set=streams={s: {table_properties: {format-version: 3, write.delete.mode: merge-on-read}}, two: {table_properties: {%s}}}"
            .formatted(ON_READ);
    String upsert = "--set=defaults={mode: upsert, key: id, partition_by: [p]}";
    for (String stream : List.of("s", "two")) {
      write(stream + "/1.csv", "id,p,v\n1,1,1\n2,1,1\n3,1,1\n4,2,1\n5,2,1\n6,3,1\n7,3,1\n8,3,1\n");
    }
    firn("sync", streams, upsert).expect(0);
    // Spark puts these deletion vectors into one Puffin file. The upsert supersedes two of them.
    query("delete from s where id in (1, 4, 6)");
    for (String stream : List.of("s", "two")) {
      write(stream + "/2.csv", "id,p,v\n2,1,2\n7,3,2\n");
    }
    firn("sync", streams, upsert).expect(0);
    assertThat(query("select file_path from firn.firn.s.delete_files")).doesNotHaveDuplicates();

    firn("compact", streams, upsert, "--where=p = 1", "--expire-snapshots=0s").expect(0);

    assertThat(query("select id, v from s"))
        .containsExactlyInAnyOrder("2|2", "3|1", "5|1", "7|2", "8|1");
    assertThat(query("select count(*), sum(v) from two")).containsExactly("8|10");
    assertThat(
            query(
                "select 's', partition.p from firn.firn.s.delete_files union all select 'two', partition.p from firn.firn.two.delete_files"))
        .containsExactlyInAnyOrder("s|2", "s|3", "two|3");
  }

  @Test
  void aColumnThatHidesTheRowsPositionsIsRefused() {
    write("s/1.csv", "id\n1\n2\n");
    sync(0);
    query("alter table s add column _POS bigint");
    write("s/2.csv", "id\n2\n");

    assertThat(firn("sync", "--set=defaults={mode: upsert, key: id}").expect(2).err())
        .contains("has a column named _pos");
  }

  @Test
  void zerosAreOneKeyAndSoAreNans() {
    String[] settings = {"mode=upsert", "key=k", "partition_by=[k]"};
    double[][] keys = {{0d, Double.NaN, 1}, {-0d, Double.longBitsToDouble(0x7ff8000000000001L)}};
    for (int file = 0; file < keys.length; file++) {
      double[] ofFile = keys[file];
      int v = file;
      write(
          "s/" + file + ".parquet",
          ParquetFiles.of(
              "required double k; required int32 v;",
              ofFile.length,
              (row, i) -> row.append("k", ofFile[i]).append("v", v)));
      sync(0, settings);
    }

    assertThat(query("select string(k), v from s"))
        .containsExactlyInAnyOrder("-0.0|1", "NaN|1", "1.0|0");
  }

  /** Iceberg's writer copies the rows of "other". Only Spark can search the ORC table. */
  @Test
  void copiedRowsKeepTheirLineage() {
    String streams =
        "--set=streams={s: {table_properties: {format-version: 3}}, other: {table_properties: {format-version: 3, write.parquet.page-row-limit: 100}}, orc: {table_properties: {write.format.default: orc}}}";
    String lineage =
        "select id, _row_id, _last_updated_sequence_number from s union all select id, _row_id, _last_updated_sequence_number from other union all select id, 0, 0 from orc";
    for (String stream : List.of("s", "other", "orc")) {
      write(stream + "/a.csv", "id\n1\n");
      write(stream + "/b.csv", "id\n2\n3\n");
    }
    firn("sync", streams).expect(0);
    List<String> kept = query(lineage).stream().filter(row -> !row.startsWith("1|")).toList();

    firn("unload", "--file=/a.csv", streams).expect(0);

    assertThat(query(lineage)).hasSize(6).containsExactlyInAnyOrderElementsOf(kept);
  }
}
