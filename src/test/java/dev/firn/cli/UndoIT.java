package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Json;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** Tests {@code unload --since} on real tables, and the advice on a likely rename that uses it. */
class UndoIT extends LocalRun {

  /** Returns the time that {@code history} prints for a file's last event. */
  private String timeOf(String file) {
    return firn("history", "--file", file)
        .expect(0)
        .out()
        .lines()
        .filter(line -> line.contains(file))
        .map(line -> StringUtils.substringBetween(line, "|", "|").strip())
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aBadRunLeavesACompactedTableAndItsDateOrderIsForgotten() {
    write("s/a.csv", "id,day\n1,2026-01-01\n");
    sync(0);
    write("s/a.csv", "id,day,extra\n2,04/25/2026,x\n");
    write("s/b.csv", "id,day\n3,2026-01-03\n");
    sync(0);
    firn("compact").expect(0);
    String since = timeOf("b.csv");

    Map<String, Object> dry =
        firn("unload", "--since", since, "--dry-run", "--json").expect(0).stream("s");
    assertThat(dry).containsEntry("rows", 2);
    Object recorded =
        Json.objects(firn("history", "--file", "b.csv", "--json").json().get("files"))
            .get(0)
            .get("time");
    assertThat(firn("unload", "--since", recorded.toString(), "--load-again").expect(0).out())
        .contains(
            "2 files, with 2 rows", "added or widened since: extra", "no longer counts for day");
    assertThat(query("select id from s")).containsExactly("1");

    write("s/a.csv", "id,day\n2,25/04/2026\n");
    sync(0);
    write("s/c.csv", "id,day\n4,04/05/2026\n");
    sync(0);
    assertThat(query("select id, day from s order by id"))
        .containsExactly("1|2026-01-01", "2|2026-04-25", "3|2026-01-03", "4|2026-05-04");
    firn("verify").expect(0);
    assertThat(firn("unload", "--since", "2999-01-01").expect(2).err()).contains("in the future");
    assertThat(firn("unload").expect(2).err()).contains("--file", "--since");
  }

  @Test
  void oneRefusalLeavesEveryTableAloneAndAnUpsertOfNewKeysIsUndone() {
    String upsert = "--set=streams.s={mode: upsert, key: [id]}";
    write("s/a.csv", "id,v\n1,a\n");
    sync(0, upsert);
    write("s/new.csv", "id,v\n2,a\n");
    sync(0, upsert);
    String since = timeOf("new.csv");
    firn("unload", "--since", since, upsert).expect(0);

    write("other/a.csv", "id\n1\n");
    write("s/update.csv", "id,v\n1,b\n");
    sync(0, upsert);
    assertThat(firn("unload", "--since", since, upsert).expect(2).err())
        .contains("update.csv", "--full-refresh");
    assertThat(query("select v from s union all select 'other' from other"))
        .containsExactlyInAnyOrder("b", "other");
  }

  @Test
  void streamsThatShareATableAreUndoneTogetherOrAlone() {
    String shared = "--set=defaults.table=s";
    write("s/a.csv", "id\n1\n");
    write("t/b.csv", "id\n2\n");
    write("u/c.csv", "id\n3\n");
    sync(0, shared);

    assertThat(firn("unload", "--since=2h", "--stream=t", "--json", shared).expect(0).stream("t"))
        .containsEntry("rows", 1);
    assertThat(firn("unload", "--since=2h", shared).expect(0).out())
        .contains("2 files, with 2 rows");
    assertThat(sync(0, shared)).containsEntry("files_loaded", 0);
  }

  @Test
  void theAdviceOnARenameGivesTheRightTable() {
    write("s/a.csv", "id,name\n1,Ann\n");
    sync(0);
    write("s/b.csv", "id,Client Name\n2,Bo\n");
    assertThat(sync(0, "--dry-run").get("notes").toString())
        .contains("client_name may be a new name for name")
        .doesNotContain("already loaded");

    String note =
        ((List<?>) sync(0).get("notes"))
            .stream()
                .map(String::valueOf)
                .filter(text -> text.contains("rename"))
                .findFirst()
                .orElseThrow();
    String pasted = "--set=streams=" + StringUtils.substringBetween(note, "streams: ", " Then");
    firn(StringUtils.substringBetween(note, ", run ", ", and sync").split(" ")).expect(0);
    sync(0, pasted);
    firn("query", "alter table s drop column client_name").expect(0);
    write("s/c.csv", "id,Client Name\n3,Cy\n");
    sync(0, pasted);

    assertThat(columns()).containsExactly("id|bigint", "name|string");
    assertThat(query("select name from s order by id")).containsExactly("Ann", "Bo", "Cy");
  }
}
