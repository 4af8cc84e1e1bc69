package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests {@code mode: history} with the real write. */
class HistoryModeIT extends LocalRun {
  private static final String ON_READ = "write.merge.mode: merge-on-read";
  private static final String VERSIONS =
      "select id, v, string(_valid_from), string(_valid_to), _is_current from s order by id, _valid_from";
  private static final int FILES = 6;

  /** Streams that get the same files, each in an order of its own. */
  private static final Map<String, String> LAYOUTS =
      new TreeMap<>(
          Map.of(
              "copy2",
              "key: [id, name], partition_by: [_is_current]",
              "read3",
              "key: id, table_properties: {format-version: 3, %s}".formatted(ON_READ)));

  private record Change(int id, Integer day, int seq, boolean deletes, int file, int line) {
    static final Comparator<Change> BY_ORDER =
        Comparator.comparing(Change::day, Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(Change::seq);
    static final Comparator<Change> OLDEST_FIRST =
        BY_ORDER.thenComparing(Change::file).thenComparing(Change::line);

    String csv() {
      return "%1$d,n%1$d,%2$s,%3$d,%4$d-%5$d,%6$s"
          .formatted(id, day == null ? "" : day, seq, file, line, deletes ? "D" : "U");
    }
  }

  /** The rows and tombstones that the rules of the manual leave, whatever their order was. */
  private static final class Model {
    final List<Change> changes = new ArrayList<>();

    void add(List<Change> more) {
      changes.addAll(more);
      changes.removeAll(changes.stream().filter(one -> !one.deletes() && loses(one)).toList());
    }

    private boolean loses(Change one) {
      return later(one, Change.OLDEST_FIRST)
          .anyMatch(other -> Change.BY_ORDER.compare(one, other) == 0);
    }

    private Stream<Change> later(Change one, Comparator<Change> order) {
      return changes.stream()
          .filter(other -> other.id() == one.id() && order.compare(other, one) > 0);
    }

    Stream<String> rows() {
      return changes.stream().filter(one -> !one.deletes()).map(this::row);
    }

    private String row(Change one) {
      Optional<Change> next = later(one, Change.BY_ORDER).min(Change.BY_ORDER);
      return "%d|%d-%d|%s|%s|%s|%2$d.csv"
          .formatted(
              one.id(),
              one.file(),
              one.line(),
              one.day(),
              next.map(Change::day).orElse(null),
              next.isEmpty());
    }
  }

  private static List<Change> randomFile(Random random, int file) {
    return IntStream.range(0, 30)
        .mapToObj(
            line ->
                new Change(
                    random.nextInt(25),
                    random.nextInt(8) == 0 ? null : Integer.valueOf(8 + random.nextInt(4)),
                    random.nextInt(2),
                    random.nextInt(4) == 0,
                    file,
                    line))
        .toList();
  }

  private void upload(String stream, List<Change> file) {
    int number = file.get(0).file();
    writeAt(
        "%s/%d.csv".formatted(stream, number),
        number,
        file.stream().map(Change::csv).collect(joining("\n", "id,name,day,seq,v,op\n", "\n")));
  }

  private void writeAt(String path, long second, String text) {
    Programs.unchecked(
        () ->
            Files.setLastModifiedTime(write(path, text), FileTime.from(second, TimeUnit.SECONDS)));
  }

  @Test
  void anyOrderAndBatchingOfTheSameChangesGivesTheModelsTable() {
    Random random = new Random(Long.getLong("seed", 17));
    String streams =
        LAYOUTS.entrySet().stream()
            .map(stream -> "%s: {%s}".formatted(stream.getKey(), stream.getValue()))
            .collect(joining(", ", "--set=streams={", "}"));
    String history =
        "--set=defaults={mode: history, order_by: [day, seq], delete_when: op = 'D', on_rewrite: replace}";
    List<List<Change>> files =
        IntStream.range(0, FILES).mapToObj(file -> randomFile(random, file)).toList();
    Map<String, List<List<Change>>> waiting = new TreeMap<>();
    for (String stream : LAYOUTS.keySet()) {
      waiting.put(stream, new ArrayList<>(files));
      Collections.shuffle(waiting.get(stream), random);
    }
    for (int syncsLeft = 2; syncsLeft >= 0; syncsLeft--) {
      for (String stream : LAYOUTS.keySet()) {
        List<List<Change>> left = waiting.get(stream);
        int count = syncsLeft == 0 ? left.size() : 1 + random.nextInt(left.size() - syncsLeft);
        IntStream.range(0, count).forEach(unused -> upload(stream, left.remove(0)));
      }
      firn("sync", streams, history).expect(0);
    }
    Model model = new Model();
    files.forEach(model::add);
    assertTablesMatch(model);

    List<Change> corrected = randomFile(random, 2).subList(0, 20);
    LAYOUTS.keySet().forEach(stream -> upload(stream, corrected));
    firn("sync", streams, history).expect(0);
    model.changes.removeIf(change -> change.file() == 2);
    model.add(corrected);
    firn("unload", "--file=/4.csv", streams, history).expect(0);
    model.changes.removeIf(change -> change.file() == 4);
    assertTablesMatch(model);
    firn("verify", "--values", streams, history).expect(0);
  }

  private void assertTablesMatch(Model model) {
    String select =
        "select '%1$s', id, v, _valid_from, _valid_to, _is_current, right(_source_file, 5) from %1$s";
    assertThat(
            query(LAYOUTS.keySet().stream().map(select::formatted).collect(joining(" union all "))))
        .containsExactlyInAnyOrderElementsOf(
            LAYOUTS.keySet().stream()
                .flatMap(table -> model.rows().map(row -> table + "|" + row))
                .toList());
  }

  @Test
  void aClosedRowKeepsItsOriginAndOtherDataFilesAreNotRead() throws IOException {
    String[] settings = {
      "mode=history", "key=id", "order_by=n", "table_properties={%s}".formatted(ON_READ)
    };
    String origin =
        "select _olake_id, _olake_timestamp, _source_version, _op_type from s where v = 'a'";
    write("s/1.csv", "id,v,n\n1,a,\n");
    sync(0, settings);
    write("s/2.csv", "id,v,n\n9,x,5\n");
    sync(0, settings);
    List<String> before = query(origin);
    Path other =
        Path.of(query("select _file from s where id = 9").get(0).replaceFirst("^file:", ""));
    byte[] content = Files.readAllBytes(other);
    Files.delete(other);
    write("s/3.csv", "id,v,n\n1,b,7\n");
    sync(0, settings);
    Files.write(other, content);
    assertThat(query(origin)).isEqualTo(before);

    write("s/4.csv", "id,v,n\n1,c,6.5\n");
    sync(0, settings);
    assertThat(query(VERSIONS))
        .containsExactly(
            "1|a|null|6.5|false", "1|c|6.5|7.0|false", "1|b|7.0|null|true", "9|x|5.0|null|true");
  }

  @Test
  void withoutOrderByVersionsFollowTheFilesTimes() {
    String[] settings = {"mode=history", "key=id", "delete_when=v = 'gone'"};
    writeAt("s/a.csv", 10, "id,v\n1,lost\n1,a\n2,gone\n");
    writeAt("s/c.csv", 30, "id,v\n1,c\n");
    writeAt("s/day10.csv", 20, "id,v\n3,ten\n");
    writeAt("s/day9.csv", 20, "id,v\n3,nine\n");
    sync(0, settings);
    writeAt("s/day11.csv", 20, "id,v\n3,gone\n");
    writeAt("s/b.csv", 5, "id,v\n1,b\n2,b\n");
    writeAt("s/c.csv", 7, "id,v\n1,restored\n");
    sync(0, settings);

    assertThat(query(VERSIONS))
        .map(row -> row.replace("1970-01-01 00:00:", ""))
        .containsExactlyInAnyOrder(
            "1|b|05|10|false",
            "1|a|10|30|false",
            "1|restored|30|null|true",
            "2|b|05|10|false",
            "3|nine|20|20|false",
            "3|ten|20|20|false");
    firn("unload", "--file=day11", "--set=defaults={mode: history, key: id}").expect(0);
    assertThat(query("select v from s where id = 3 and _is_current")).containsExactly("ten");
    firn("verify", "--set=defaults={mode: history, key: id}").expect(0);
  }

  @Test
  void undoingARunReopensTheVersionsThatItClosed() {
    String history =
        "--set=defaults={mode: history, key: id, order_by: n, delete_when: v = 'gone'}";
    write("s/state.csv", "id,v,n\n1,a,1\n1,a,1\n2,x,1\n3,y,1\n3,gone,2\n");
    sync(0, history);
    List<String> before = query(VERSIONS);
    String since = "--since=" + Instant.now();
    write("s/state.csv", "id,v,n\n1,b,2\n2,gone,2\n3,z,3\n");
    sync(0, history);

    firn("unload", since, history).expect(0);
    assertThat(query(VERSIONS)).isEqualTo(before);

    write("s/tie.csv", "id,v,n\n1,c,1\n");
    sync(0, history);
    assertThat(firn("unload", since, history).expect(2).err())
        .contains("tie.csv may have replaced");
  }

  @Test
  void aTableIsNeverHalfOfTwoModesOrOrders() {
    String[] history = {"mode=history", "key=id", "order_by=n"};
    write("s/1.csv", "id,v,n,m\n1,a,1,9\n1,b,2,8\n");
    sync(0);
    assertThat(sync(2, history).toString()).contains("--full-refresh");
    sync(0, "mode=history", "key=id", "order_by=n", "--full-refresh");
    assertThat(query(VERSIONS)).containsExactly("1|a|1|2|false", "1|b|2|null|true");

    assertThat(sync(2, "mode=history", "key=id", "order_by=m").toString())
        .contains("this key and order_by");
    sync(2, "mode=history", "key=[id, v]", "order_by=n");
    assertThat(sync(2, "mode=upsert", "key=id", "--full-refresh").toString())
        .contains("DROP COLUMNS");
    assertThat(firn("unload", "--file=1.csv").expect(2).err()).contains("mode: history");
    query("update s set _valid_to = 1 where v = 'a'");
    firn("verify", "--set=defaults={mode: history, key: id, order_by: n}").expect(3);

    query("DELETE FROM s WHERE NOT _is_current");
    query("ALTER TABLE s DROP COLUMNS (_valid_from, _valid_to, _is_current)");
    sync(0, "mode=upsert", "key=id");
  }

  private static String event(String op, int position, int second, int id, String value) {
    return "{\"op\":\"%s\",\"source\":{\"file\":\"log.1\",\"pos\":%d,\"ts_ms\":%d},\"%s\":{\"id\":%d,\"v\":\"%s\"}}\n"
        .formatted(op, position, 1000 * second, op.equals("d") ? "before" : "after", id, value);
  }

  private static String flattened(String... values) {
    return Stream.of(values)
        .map("{\"id\":1,\"v\":\"%s\",\"__deleted\":\"false\"}\n"::formatted)
        .collect(joining());
  }

  @Test
  void changeEventsMayBeRepeatedAndTheirLogMayStartAgain() {
    String[] job = {
      "sync",
      "--set=source.feed=debezium",
      "--set=defaults={mode: history, key: id}",
      "--set=streams={db_s: {table: s}, db_timed: {order_by: [_changed_at, _position]}}"
    };
    String repeated = event("u", 200, 2, 1, "b") + event("d", 300, 3, 2, "");
    for (String topic : List.of("s", "timed")) {
      write(
          "db.%s+0+0.json".formatted(topic),
          event("r", 100, 1, 1, "a") + event("r", 100, 1, 2, "x") + repeated);
    }
    write("db.flat+0+0.json", flattened("a", "b"));
    firn(job).expect(0);
    write("db.flat+0+2.json", flattened("c", "d"));
    for (String topic : List.of("s", "timed")) {
      write(
          "db.%s+0+4.json".formatted(topic),
          repeated + event("u", 5, 4, 1, "c") + event("c", 6, 5, 2, "y"));
    }
    firn(job).expect(0);

    assertThat(query("select id, v, right(_valid_to, 4), _is_current from s order by v"))
        .containsExactly(
            "1|a|2000|false", "1|b|4000|false", "1|c|null|true", "2|x|3000|false", "2|y|null|true");
    assertThat(query("select v, second(_valid_from), second(_valid_to) from db_timed order by v"))
        .containsExactly("a|1|2", "b|2|4", "c|4|null", "x|1|3", "y|5|null");
    assertThat(query("select v, _is_current from db_flat order by v"))
        .containsExactly("a|false", "b|false", "c|false", "d|true");
    job[0] = "verify";
    firn(job).expect(0);
  }

  @Test
  void aFullLoadIsTheFirstVersionAndANewOneDoesNotEraseTheHistory() throws IOException {
    String[] job = {
      "sync",
      "--set=source.feed=dms",
      "--set=defaults={mode: history, key: id, csv: {column_names: [id, v]}}"
    };

    Path changes = write("db/t/20260504-120000000.csv", "U,1,b\nD,2\n");
    firn(job).expect(0);
    write("db/t/LOAD00000001.csv", "1,a\n2,x\n");
    firn(job).expect(0);
    assertThat(
            query(
                "select v, right(_valid_from, 1), right(_valid_to, 1), _is_current from db_t order by v"))
        .containsExactly("a|0|1|false", "b|1|null|true", "x|0|2|false");

    Files.delete(changes);
    write("db/t/LOAD00000001.csv", "1,b\n");
    assertThat(firn(job).expect(2).err()).contains("loaded afresh");
  }

  @Test
  void aNewCopyOfTheTableDoesNotEraseTheHistory() {
    String[] settings = {"mode=history", "key=id", "delivery={by: folder, replaces: table}"};
    write("s/2026-01-01/a.csv", "id\n1\n");
    sync(0, settings);
    write("s/2026-01-02/a.csv", "id\n1\n");
    assertThat(sync(2, settings).toString()).contains("would erase the versions");
  }
}
