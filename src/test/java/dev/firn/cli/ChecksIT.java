package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.firn.testing.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the settings {@code checks} and {@code on_failed_check}. */
class ChecksIT extends LocalRun {
  private static final String CHECKS = "checks={positive: qty > 0, has_id: id is not null}";

  private List<String> history() {
    return Json.objects(firn("history", "--json").expect(0).json().get("files")).stream()
        .map(file -> file.get("state") + " " + file.get("failed_checks"))
        .sorted()
        .toList();
  }

  @Test
  void aHeldFileIsCountedInFullAndLeavesNoMark() {
    write("s/b.csv", "id,qty,extra\n2,,x\n3,-1.5,x\n,-2,x\n");
    Map<String, Object> summary = sync(3, CHECKS, "single_pass_from=1KB");
    assertThat(summary).containsEntry("failed_checks", Map.of("positive", 2, "has_id", 1));
    assertThat(Json.objects(summary.get("held")).get(0))
        .containsEntry("line", 3)
        .extracting("reason")
        .asString()
        .contains("check positive fails", "qty is -1.5", "positive: 2, has_id: 1");
    assertThat(query("show tables")).noneMatch(table -> table.contains("|s|"));

    write("s/a.csv", "id,qty\n" + "1,5\n".repeat(300));
    assertThat(sync(3, CHECKS, "single_pass_from=1KB", "--retry-held")).containsEntry("rows", 300);
    assertThat(columns()).containsExactly("id|bigint", "qty|bigint");

    write("s/c.csv", "id,qty,note\n4,0,x\n");
    write("s/d.csv", "id,qty,colour\n5,1,red\n");
    assertThat(sync(3, CHECKS, "--retry-held")).containsEntry("files_held", 2);
    assertThat(columns()).containsExactly("id|bigint", "qty|bigint", "colour|string");
    assertThat(history())
        .containsExactly(
            "held {positive=1}", "held {positive=2, has_id=1}", "loaded {}", "loaded {}");
    assertThat(sync(2, CHECKS, "on_error=fail").get("error").toString()).contains("positive");
  }

  @Test
  void aFileOfStrayTextDoesNotMakeOthersFailByTheirType() {
    write("s/a.csv", "id,qty\n1,1.5\n2,2.5\n");
    write("s/b.csv", "id,qty\n3,many\n");
    assertThat(sync(3, CHECKS)).contains(entry("rows", 2), entry("files_held", 1));
    assertThat(columns()).containsExactly("id|bigint", "qty|double");
  }

  @Test
  void flagsSeeComputedAndHiddenColumnsAfterWhere() {
    write("s/a.csv", "id,qty,code\n1,2,ab\n2,60,abc\n3,70,test\n4,x,ab\n");
    String[] settings = {
      "checks={small: cents < 5000, short: length(code) = 2}",
      "on_failed_check=flag",
      "on_error=rescue",
      "types.qty=long",
      "computed.cents=qty * 100",
      "where=code <> 'test'",
      "drop_columns=[code]"
    };
    Map<String, Object> summary = sync(0, settings);
    assertThat(summary).containsEntry("failed_checks", Map.of("small", 1, "short", 1));
    assertThat(summary.get("notes").toString())
        .contains("a.csv, line 3, where cents is 6000", "where code is \"abc\"");
    assertThat(query("select id, array_join(_failed_checks, '+') from s order by id"))
        .containsExactly("1|null", "2|small+short", "4|null");
    Stream<String> flags = Stream.of(settings).map(setting -> "--set=defaults." + setting);
    firn(Stream.concat(Stream.of("verify", "--values"), flags).toArray(String[]::new)).expect(0);
  }

  @Test
  void aFieldMayArriveWithItsCheckAndAnErrorHoldsItsFile() {
    write("s/a.jsonl", "{\"c\": {\"age\": 1}}\n");
    sync(0, "json.nested=struct");
    write("s/b.jsonl", "{\"c\": {\"size\": 2}}\n{\"c\": {\"size\": -1}}\n");
    write("s/c.jsonl", "{\"c\": {\"size\": 0}}\n");
    Map<String, Object> summary =
        sync(3, "json.nested=struct", "checks.sign=1 / c.size > 0", "on_failed_check=drop");
    assertThat(summary).contains(entry("rows", 1), entry("failed_checks", Map.of("sign", 1)));
    assertThat(summary.get("notes").toString()).contains("line 2, where c.size is -1");
    assertThat(summary.get("held").toString()).contains("c.jsonl", "Division by zero");
  }

  @Test
  void aFirstLoadInOnePassNeedsNoTrial() {
    write("s/a.csv", "id,qty\n1,5\n");
    String err =
        firn("sync", "--set=defaults." + CHECKS, "--set=defaults.single_pass_from=1B")
            .expect(0)
            .err();
    assertThat(err).containsOnlyOnce("loading").doesNotContain("profiling");
  }

  @Test
  void droppedRowsAreCountedButNotDeletes() {
    write("s/1.csv", "id,qty\n1,5\n2,5\n,5\n3,0\n");
    write("s/2.csv", "id,qty\n4,-1\n");
    write("s/3.csv", "id,qty\n2,-9\n");
    String[] settings = {
      CHECKS,
      "on_failed_check=drop",
      "mode=upsert",
      "key=[id]",
      "delete_when=qty = -9",
      "computed.share=1 / qty"
    };
    Map<String, Object> summary = sync(0, settings);
    assertThat(summary)
        .contains(
            entry("files_loaded", 3), entry("failed_checks", Map.of("positive", 2, "has_id", 1)));
    assertThat(summary.get("notes").toString()).doesNotContain("no data rows");
    assertThat(query("select id from s")).containsExactly("1");
    assertThat(history())
        .containsExactly("empty {positive=1}", "loaded {has_id=1, positive=1}", "loaded {}");
    assertThat(firn("history").expect(0).out()).contains("has_id: 1, positive: 1");
  }

  @Test
  void aManifestCountsDroppedRowsAndAFailureHoldsItsDelivery() {
    write("s/d1/a.csv", "id,qty\n1,5\n");
    write("s/d1/b.csv", "id,qty\n2,5\n3,0\n");
    write("s/d1/_SUCCESS", "rows=3");
    String delivery = "delivery={by: folder, ready: _SUCCESS, rows: 'rows=([0-9]+)'}";
    assertThat(sync(3, CHECKS, delivery)).contains(entry("files_held", 2), entry("rows", 0));
    assertThat(sync(0, CHECKS, delivery, "on_failed_check=drop", "--dry-run"))
        .contains(entry("rows", 2), entry("failed_checks", Map.of("positive", 1)));
  }

  @Test
  void aBadCheckStopsBeforeTheTableChanges() {
    write("s/a.csv", "id,qty\n1,5\n");
    sync(0);
    write("s/b.csv", "id,qty,extra\n2,6.5,x\n");
    Map.of(
            "qtty > 0", "checks names the column qtty, which no file has had. Did you mean qty?",
            "qty + 1", "must be true or false",
            "rand() < qty", "not deterministic",
            "count(qty) > 0", "Aggregates",
            "qty >", "checks.c cannot be used")
        .forEach(
            (sql, message) ->
                assertThat(sync(2, "checks.c=" + sql, "on_failed_check=flag").get("error"))
                    .asString()
                    .contains(message));
    assertThat(query("describe s"))
        .anyMatch(column -> column.startsWith("qty|bigint"))
        .noneMatch(column -> column.matches("(extra|_failed_checks).*"));
  }

  @Test
  void aSplitFileGivesItsTrueLines() {
    String row = "1,1," + "x".repeat(995) + "\n";
    write(
        "s/big.csv",
        "id,qty,pad\n" + row.repeat(50_000) + "2,-7,x\n" + row.repeat(999) + "3,0,x\n");
    Map<String, Object> summary = sync(0, CHECKS, "on_failed_check=drop", "--dry-run");
    assertThat(summary).containsEntry("failed_checks", Map.of("positive", 2));
    assertThat(summary.get("notes").toString()).contains("line 50002, where qty is -7");
  }
}
