package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.AvroFiles;
import dev.firn.testing.Json;
import dev.firn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** Runs verify --values on tables that have had a life, and on files that cannot be compared. */
class VerifyValuesIT extends LocalRun {
  private Programs.Output verify(String... settings) {
    Stream<String> flags =
        Stream.of(settings)
            .flatMap(
                setting ->
                    setting.startsWith("--")
                        ? Stream.of(setting)
                        : Stream.of("--set", "defaults." + setting));
    return firn(
        Stream.concat(Stream.of("verify", "--values", "--json"), flags).toArray(String[]::new));
  }

  /** Returns the entries of one of the result's lists, each as its file's name and some fields. */
  private static List<String> listed(Programs.Output output, String list, String... fields) {
    return Json.objects(output.expect(3).stream("s").get(list)).stream()
        .map(
            found ->
                StringUtils.substringAfterLast((String) found.get("file"), "/")
                    + Stream.of(fields).map(field -> "|" + found.get(field)).collect(joining()))
        .toList();
  }

  @Test
  void eachFileIsReadUnderTheTypesNamesAndConventionsOfItsLoad() {
    String[] settings = {
      "rename.qty=units",
      "computed.twice=units * 2",
      "where=units > 0 and secret > 0",
      "drop_columns=[secret]",
      "on_schema_change=widen",
      "on_rewrite=replace"
    };
    write("s/a.csv", "qty,price,day,secret\n1,5,25/04/2026,1\n0,6,26/04/2026,1\n");
    sync(0, settings);
    write("s/b.csv", "qty,price,day,secret\n2,1.50,04/05/2026,1\n");
    sync(0, settings);
    // The column now has both date orders, so the earlier file could not be read today.
    write("s/c.csv", "qty,price,day,secret,note\n2.5,ask,05/25/2026,1.5,new\n");
    sync(0, settings);
    write("s/a.csv", "qty,price,day,secret\n3,7.00,27/04/2026,1\n");
    sync(0, settings);
    firn("compact").expect(0);
    firn("query", "alter table s rename column day to sold_on").expect(0);
    assertThat(query("select price from s order by 1")).containsExactly("1.5", "7.00", "ask");

    assertThat(verify(settings).expect(0).stream("s")).containsEntry("files", 3);

    firn("query", "update s set note = 'added' where price = '1.5'").expect(0);
    assertThat(listed(verify(settings), "differences", "line", "column", "reason"))
        .containsExactly("b.csv|2|note|the file has null, but the table has \"added\"");
  }

  @Test
  void whatWasRescuedIsRescuedAgainWhateverTheTableMayDoToday() {
    String[] settings = {"on_error=rescue", "on_schema_change=hold"};
    write("s/a.csv", "id,qty,blank\n1,2,\"\"\n");
    sync(0, settings);
    write("s/b.csv", "id,quantity\n1.5,2\n");
    assertThat(sync(0, settings).get("notes").toString())
        .containsOnlyOnce("quantity may be a new name for qty")
        .doesNotContain("for you to drop");

    verify("on_error=rescue", "on_schema_change=widen", "infer_types=false").expect(0);
  }

  @Test
  void aCopyIsReadWithTheTimeOfTheFileThatWasLoaded() throws IOException {
    String[] settings = {
      "computed.sent=_last_modified_time", "types.doc=variant", "table_properties.format-version=3"
    };
    Path file = write("s/a.jsonl", "{\"doc\": {\"a\": [1]}}\n");
    Files.setLastModifiedTime(file, FileTime.fromMillis(86_400_000));
    sync(0, settings);
    Files.writeString(
        Files.createDirectories(folder.resolve("copy/s")).resolve("a.jsonl"),
        Files.readString(file));
    String[] copy = {
      "--source=copy",
      "--warehouse=the warehouse",
      "--set=defaults." + settings[0],
      "--set=defaults." + settings[1]
    };
    InProcess.firn(folder, Map.of(), ArrayUtils.addAll(new String[] {"sync", "--adopt"}, copy))
        .expect(0);

    InProcess.firn(folder, Map.of(), ArrayUtils.addAll(new String[] {"verify", "--values"}, copy))
        .expect(0);
  }

  @Test
  void aColumnIsConvertedThroughTheSchemasThatItsTableHasForgotten() {
    for (String value : List.of("5", "1.50", "x")) {
      write("s/" + value + ".csv", "n\n" + value + "\n");
      sync(0, "on_schema_change=widen");
    }
    query(
        "call system.expire_snapshots(table => 's', older_than => timestamp '2999-01-01', clean_expired_metadata => true)");

    verify().expect(0);
  }

  @Test
  void nestedValuesAreComparedPartByPart() {
    write(
        "s/a.avro",
        AvroFiles.of(
            "null",
            "{'name': 'grid', 'type': {'type': 'array', 'items': {'type': 'array', 'items': 'int'}}}, {'name': 'tags', 'type': {'type': 'map', 'values': 'float'}},"
                + "{'name': 'at', 'type': {'type': 'record', 'name': 'p', 'fields': [{'name': 'x', 'type': 'int'}]}}, {'name': 'raw', 'type': 'bytes'}",
            "{'grid': [[1], [2]], 'tags': {'b': 0.1, 'a': 2}, 'at': {'x': 1}, 'raw': 'ab'}"));
    sync(0);
    write(
        "s/b.avro",
        AvroFiles.of(
            "null",
            "{'name': 'tags', 'type': {'type': 'map', 'values': 'double'}},"
                + "{'name': 'at', 'type': {'type': 'record', 'name': 'p', 'fields': [{'name': 'x', 'type': 'long'}, {'name': 'y', 'type': 'long'}]}}",
            "{'tags': {}, 'at': {'x': 1, 'y': 2}}"));
    sync(0);
    verify().expect(0);

    firn(
            "query",
            "update s set grid = if(grid is null, null, array(array(1, 2), array())), at.y = null")
        .expect(0);
    assertThat(listed(verify(), "differences", "column"))
        .containsExactly("a.avro|grid", "b.avro|at");
  }

  @Test
  void aDroppedColumnDiffersOnlyInTheFilesThatHaveValuesForIt() {
    String[] settings = {"json.nested=struct", "source_columns=[line]"};
    String start = "x".repeat(200);
    write("s/column.jsonl", "{\"a\": 1}\n{\"a\": 2, \"fax\": 3}\n");
    write("s/field.jsonl", "{\"a\": 1, \"items\": [{\"n\": 1}, {\"n\": 2, \"old\": 3}]}\n");
    write("s/long.jsonl", "{\"a\": 1, \"text\": \"" + start + "y\"}\n");
    write("s/neither.jsonl", "{\"a\": 1, \"b\": 2, \"items\": [{\"n\": 1}]}\n");
    write("s/zero.jsonl", "{\"a\": 1, \"z\": -0.0}\n");
    sync(0, settings);
    firn("query", "alter table s drop columns fax, items.element.old, _source_line").expect(0);
    firn("query", "update s set z = abs(z), text = replace(text, 'y', 'Y')").expect(0);

    String dropped = "the file has a value, but the table no longer has this column";
    assertThat(listed(verify(settings), "differences", "line", "column", "reason"))
        .containsExactly(
            "column.jsonl|2|fax|" + dropped,
            "field.jsonl|1|items.old|" + dropped,
            "long.jsonl|1|text|the file has \"...%sy\", but the table has \"...%1$sY\""
                .formatted("x".repeat(25)),
            "zero.jsonl|1|z|the file has \"-0.0\", but the table has \"0.0\"");

    Stream.of("a to c", "b to a", "c to b")
        .forEach(names -> firn("query", "alter table s rename column " + names).expect(0));
    assertThat(listed(verify("--file=neither"), "not_compared", "reason"))
        .singleElement()
        .asString()
        .contains("the table's column b has the values of a");
  }

  @Test
  void oneStreamOfASharedTableIsNoMatchForWhatWasLeftOut() {
    write("s/a.csv", "id,token\n1,x\n");
    write("t/b.csv", "id\n2\n");
    String[] shared = {"table=s", "--set=streams.t.computed.token=uuid()"};
    sync(0, shared);
    assertThat(
            firn("verify", "--values", "--file=a.csv", "--set=defaults.table=s", shared[1])
                .expect(3)
                .out())
        .contains("another stream fills token with a random value");

    firn("query", "insert into s (id) values (3)").expect(0);
    firn("query", "update s set _source_file = 'elsewhere' where id = 2").expect(0);
    Programs.Output output = verify("table=s", "--stream=s");
    assertThat(listed(output, "differences", "found")).containsExactly("|1");
    assertThat(output.out()).contains("1 row not compared");
  }

  @Test
  void anUpsertsRowsAreComparedWithTheRowsThatTheyCameFrom() throws IOException {
    String[] settings = {"mode=upsert", "key=[id]", "delete_when=state = 'gone'"};
    Path outdated = write("s/1.csv", "id,state\n1,new\n");
    sync(0, settings);
    write("s/2.csv", "id,state\n1,paid\n2,new\n2,paid\n3,new\n");
    write("s/3.csv", "id,state\n3,gone\n4,new\n");
    sync(0, settings);
    Files.delete(outdated);
    assertThat(verify(settings).expect(0).stream("s")).containsEntry("rows", 3);

    firn("query", "update s set state = 'new' where id = 2").expect(0);
    assertThat(listed(verify(settings), "differences", "line", "column"))
        .containsExactly("2.csv|4|state");

    firn("query", "alter table s drop column _source_version").expect(0);
    assertThat(verify(settings).expect(2).err()).contains("lacks _source_version");

    firn("query", "drop table s").expect(0);
    assertThat(listed(verify(settings), "not_compared")).containsExactly("2.csv", "3.csv");
  }

  @Test
  void whatCannotBeComparedIsNamedAndIsNoMatch() throws IOException {
    Path gone = write("s/gone.csv", "id\n1\n");
    write("s/kept.csv", "id\n2\n");
    write("s/rewritten.csv", "id\n3\n");
    sync(0);
    Files.delete(gone);
    write("s/rewritten.csv", "id\n30\n");
    assertThat(listed(verify(), "not_compared", "reason"))
        .containsExactly(
            "gone.csv|the file is no longer in the source",
            "rewritten.csv|the source now has another version than the one that was loaded");

    assertThat(listed(verify("--file=kept", "trim=true"), "not_compared", "reason"))
        .singleElement()
        .asString()
        .contains("kept.csv", "settings have changed since the load (trim)");
    String[] flag = {"checks.recent=id > year(current_date())", "on_failed_check=flag"};
    verify("--file=kept", "trim=true", flag[0], flag[1], "--current-settings").expect(0);
    assertThat(verify("--file=nothing").expect(2).err()).contains("matches no file");

    write("s/random.csv", "id\n4\n");
    String[] random = {
      "--file=random",
      "computed={token: uuid(), short: 'left(token, 4)', seen: current_date(), next: id + 1}",
      flag[0],
      flag[1]
    };
    sync(0, random[1], flag[0], flag[1]);
    firn("query", "update s set next = 0 where id = 4").expect(0);
    Programs.Output output = verify(random);
    assertThat(listed(output, "not_compared", "reason"))
        .singleElement()
        .asString()
        .contains("computed.token, computed.short, computed.seen, checks.recent. The other");
    assertThat(listed(output, "differences", "column")).containsExactly("random.csv|next");
  }

  @Test
  void aSampleIsSmallerAndRowsFromElsewhereAreNoMatch() {
    IntStream.range(0, 10).forEach(i -> write("s/%d.csv".formatted(i), "id\n" + i + "\n"));
    write("s/9.csv", "id\n9.50\n");
    sync(0);
    assertThat(verify("--sample=25%").expect(0).stream("s")).containsEntry("files", 3);
    firn("retype", "--stream", "s", "--column", "id", "--to", "string").expect(0);

    // A rebuilt cursor has no record of the settings, so today's are used, with the types of the
    // load's snapshot.
    firn("query", "drop table firn_files").expect(0);
    sync(0);
    verify().expect(0);

    firn("query", "insert into s (id) values ('99')").expect(0);
    assertThat(firn("verify", "--values").expect(3).out())
        .contains("incomplete", "1 row not compared");
  }
}
