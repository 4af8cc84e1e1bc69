package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the {@code unique} setting. */
class UniqueIT extends LocalRun {
  private static final String BY_ID = "unique=[id]";

  /** Returns each held file as its name, line and reason, without the source's URL. */
  private static List<String> held(Map<String, Object> summary) {
    return Json.objects(summary.get("held")).stream()
        .map(file -> "%s:%s %s".formatted(file.get("file"), file.get("line"), file.get("reason")))
        .map(text -> text.replaceAll("file:\\S*/data/s/", ""))
        .toList();
  }

  private static List<String> places(Map<String, Object> summary) {
    return held(summary).stream().map(text -> text.split(" ", 2)[0]).toList();
  }

  @Test
  void theLaterFileIsHeldButHoldsNoOtherAndLeavesNoMark() {
    write("s/a.csv", "id,k\n1,x\n,x\n,x\n");
    write("s/b.csv", "id,k,extra\n2,x,1\n1,x,1\n");
    write("s/c.csv", "id,k\n2,x\n1,y\n");
    write("s/d.csv", "id,k\n3.5,x\n4,x\n3.5,x\n");
    write("s/e.csv", "id,k\n4,x\n");
    write("s/f.csv", "id,k\n5,x\n-1,x\n");
    write("s/g.csv", "id,k\n5,x\n");
    String[] settings = {"unique=[id, k]", "checks.positive=id > 0"};
    List<String> held = held(sync(3, settings));
    assertThat(held).hasSize(3);
    assertThat(held.get(0))
        .contains("b.csv:3", "unique", "id is 1.0 and k is \"x\"", "Line 2 of a.csv, which loads");
    assertThat(held.get(1)).contains("d.csv:4", "Line 2 of this file");
    assertThat(columns()).containsExactly("id|bigint", "k|string");

    write("s/h.csv", "id,k,other\n6.5,x,1\n4,x,1\n");
    assertThat(held(sync(3, settings)).get(3)).contains("h.csv:3", "from e.csv", "--retry-held");
    assertThat(columns()).containsExactly("id|bigint", "k|string");
    assertThat(query("select count(*) from s")).containsExactly("7");
  }

  @Test
  void replacedRowsDoNotCountUnlessTheirReplacementIsHeld() {
    write("s/a.csv", "id\n1\n2\n");
    write("s/b.csv", "id\n3\n");
    sync(0, BY_ID, "single_pass_from=1B");
    write("s/a.csv", "id\n1\n5\n6\n");
    assertThat(held(sync(3, BY_ID, "--dry-run")).get(0)).contains("set on_rewrite: replace");

    write("s/a.csv", "id\n1\n3\n4\n9\n");
    write("s/c.csv", "id\n2\n7\n");
    write("s/d.csv", "id\n7\n");
    assertThat(places(sync(3, BY_ID, "on_rewrite=replace"))).containsExactly("a.csv:3", "c.csv:2");

    write("s/b.csv", "id\n8\n10\n");
    write("s/d.csv", "id\n11\n");
    sync(0, BY_ID, "on_rewrite=replace", "--retry-held");
    sync(0, BY_ID, "--full-refresh", "--dry-run");
    assertThat(query("select count(*), count(distinct id) from s")).containsExactly("9|9");
  }

  @Test
  void anUpsertIsJudgedByTheRowsThatItKeeps() {
    String[] settings = {
      "mode=upsert", "key=[id]", "order_by=v", "delete_when=mail = 'gone'", "unique=[mail]"
    };
    write("s/1.csv", "id,v,mail\n1,5,a\n2,5,b\n3,5,c\n4,5,x\n4,6,gone\n5,1,x\n");
    sync(0, settings);
    // Two keys swap their values, a deleted key frees its value, and two late rows lose.
    write("s/2.csv", "id,v,mail\n1,6,b\n2,6,a\n3,6,gone\n6,1,c\n4,2,a\n5,0,b\n");
    // The first row loses, so its key keeps the value that the second row wants.
    write("s/3.csv", "id,v,mail\n5,0,y\n7,1,x\n");
    assertThat(places(sync(3, settings))).containsExactly("3.csv:3");
    assertThat(query("select id, mail from s order by id"))
        .containsExactly("1|b", "2|a", "5|x", "6|c");
    assertThat(
            firn("sync", "--set=defaults={mode: history, key: [id], unique: [mail]}")
                .expect(2)
                .err())
        .contains("cannot be used with mode: history");
  }

  @Test
  void aDryRunSeesEarlierBatchesOtherStreamsAndOtherToolsRows() {
    write("r/a.csv", "id\n1\n");
    firn("sync", "--set=streams.r.table=s").expect(0);
    query("insert into s (id) values (9), (9), (null), (null)");
    assertThat(firn("verify", "--set=streams.r={table: s, unique: [id]}").expect(3).out())
        .contains("1 value of unique with more than one row, such as {\"id\":9}");
    write("r/b.csv", "id\n2\n");
    write("s/1.csv", "id\n2\n");
    write("s/2.csv", "id\n3\n");
    write("s/3.csv", "id\n3\n");
    write("s/4.csv", "id\n9\n");
    String[] settings = {
      "--set=streams.r.table=s",
      "--set=streams.s={table: s, unique: [id], max_batch_files: 2}",
      "--force",
      "--dry-run"
    };
    assertThat(held(sync(3, settings)))
        .satisfiesExactly(
            first -> assertThat(first).contains("1.csv:2", "r/b.csv"),
            second -> assertThat(second).contains("3.csv:2", "from 2.csv"),
            third -> assertThat(third).contains("4.csv:2", "another tool"));
  }

  @Test
  void aDryRunComparesWithTheStoredValuesOfAWidenedColumn() {
    write("s/a.csv", "id\n1\n2\n");
    sync(0);
    write("s/b.csv", "id\n2.5\n");
    write("s/c.csv", "id\n2.0\n");
    assertThat(places(sync(3, BY_ID, "max_batch_files=1", "--dry-run"))).containsExactly("c.csv:2");
  }

  @Test
  void valuesAreComparedByTheirType() {
    String header = "Unit Price,d,at,name\n";
    write("s/a.csv", header + "NaN,1.50,2026-01-01T00:00Z,a\n0.0,1,2026-01-01T00:00Z,a\n");
    write("s/b.csv", header + "NaN,1.5,2026-01-01T01:00+01:00,a\n");
    write("s/c.csv", header + "-0.0,1,2026-01-01T00:00Z,a\n");
    write("s/d.csv", header + "0.0,1,2026-01-01T00:00Z,A\n");
    String types = "types={unit_price: double, d: 'decimal(9,2)', at: timestamptz}";
    assertThat(places(sync(3, "unique=[Unit Price, d, at, name]", types, "--dry-run")))
        .containsExactly("b.csv:2", "c.csv:2");
    Map.of("rand()", "which unique names", "array(d)", "cannot be compared")
        .forEach(
            (sql, message) ->
                assertThat(sync(2, "unique=[x]", "computed.x=" + sql).get("error"))
                    .asString()
                    .contains(message));
  }

  @Test
  void aDeliveryIsHeldWholeAndOnlyTheDataFilesAroundItsValuesAreRead() throws Exception {
    String delivery = "delivery={by: folder, ready: _SUCCESS}";
    write("s/d1/a.csv", "id\n1\n2\n");
    write("s/d1/_SUCCESS", "");
    sync(0, BY_ID, delivery);
    try (Stream<Path> paths = Files.walk(folder.resolve("the warehouse"))) {
      for (Path path : paths.filter(p -> p.toString().matches(".*/s/data/.*\\.parquet")).toList()) {
        Files.delete(path);
      }
    }
    write("s/d2/a.csv", "id\n0\n5\n");
    write("s/d3/a.csv", "id\n6\n");
    write("s/d3/b.csv", "id\n5\n");
    write("s/d4/a.csv", "id\n6\n");
    Stream.of("d2", "d3", "d4").forEach(name -> write("s/" + name + "/_SUCCESS", ""));
    Map<String, Object> summary = sync(3, BY_ID, delivery);
    assertThat(places(summary)).containsExactly("d3/a.csv:null", "d3/b.csv:2");
    assertThat(summary).containsEntry("rows", 3);
  }
}
