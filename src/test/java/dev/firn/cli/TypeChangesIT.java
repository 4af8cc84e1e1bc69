package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.read.columnar.Variants;
import dev.firn.testing.Json;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Programs;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;

/** Tests how later files and the {@code retype} command change the types of a table's columns. */
class TypeChangesIT extends LocalRun {
  private int files;

  /** Writes a new CSV file and syncs, asserting the exit code, and returns the stream's summary. */
  private Map<String, Object> load(int code, String text, String... settings) {
    write("s/" + ++files + ".csv", text);
    return sync(code, settings);
  }

  private static String reason(Map<String, Object> summary) {
    return (String) Json.objects(summary.get("held")).get(0).get("reason");
  }

  private Programs.Output retype(String column, String type, String... more) {
    return firn(
        Stream.concat(
                Stream.of("retype", "--stream", "s", "--column", column, "--to", type),
                Stream.of(more))
            .toArray(String[]::new));
  }

  @Test
  void numbersAndDatesWidenToATypeThatKeepsEveryValue() {
    load(0, "a,b,c,d,e\n1,9007199254740993,1,12345678901234567890.5,2031-04-05\n");
    write("s/big.csv", "c\n9007199254740993\n");
    assertThat(
            load(0, "a,b,c,d,e,new\n0.5,0.5,0.5,0.125,2031-04-06 09:30:00,x\n")
                .get("notes")
                .toString())
        .contains("widened column a from long to double");
    assertThat(columns())
        .containsExactly(
            "a|double",
            "b|decimal(38,1)",
            "c|decimal(38,1)",
            "d|decimal(38,3)",
            "e|timestamp_ntz",
            "new|string");
    assertThat(query("select concat_ws(' ', a, b, c, d, e) from s"))
        .containsExactlyInAnyOrder(
            "1.0 9007199254740993.0 1.0 12345678901234567890.500 2031-04-05 00:00:00",
            "0.5 0.5 0.5 0.125 2031-04-06 09:30:00",
            "9007199254740993.0");
  }

  @Test
  void aDoubleBecomesADecimalWithRoomForItsOldValues() {
    load(0, "n,t\n0.125,a\n");
    load(3, "n,t\n90071992547409.93,b\nNaN,b\n");
    assertThat(columns()).containsExactly("n|double", "t|string");
    load(3, "n,t\n90071992547409.93,c\n");
    assertThat(columns()).containsExactly("n|decimal(38,3)", "t|string");
    assertThat(query("select cast(n as string) from s"))
        .containsExactlyInAnyOrder("0.125", "90071992547409.930");
  }

  @Test
  void aHeldFileChangesNoColumnAndTheSuggestedSettingLoadsIt() {
    load(0, "n,t\n1,a\n");
    write("s/other.csv", "n,t\n--,c\n");
    Map<String, Object> summary = load(3, "n,t,new\n2.5,b,x\n--,b,y\n");
    assertThat(Json.objects(summary.get("held")).get(0))
        .containsEntry("line", 3)
        .containsEntry(
            "settings", List.of("on_schema_change: widen", "null_values: {n: [\"--\"]}"));
    assertThat(columns()).containsExactly("n|bigint", "t|string");

    String printed = firn("sync").expect(3).out();
    assertThat(printed)
        .contains("2.csv, line 3", "other.csv, line 2")
        .containsOnlyOnce("does not fit");
    firn("sync", "--set", StringUtils.substringsBetween(printed, "--set '", "'")[1]).expect(0);
    assertThat(query("select n from s")).containsExactlyInAnyOrder("1.0", "2.5", "null", "null");
  }

  @Test
  void eachOnSchemaChangeValueAllowsOnlyItsOwnChanges() {
    load(0, "n,t\n1,a\n");
    load(0, "n,t,empty\n2,b,\n", "on_schema_change=hold");
    assertThat(reason(load(3, "n,t\n2.5,c\n", "on_schema_change=hold")))
        .contains("on_schema_change: evolve");
    assertThat(reason(load(3, "n,t\n007,d\n"))).contains("on_schema_change: widen");
    sync(0, "on_schema_change=widen");
    assertThat(query("select n from s")).containsExactlyInAnyOrder("1.0", "2.0", "2.5", "007");
  }

  @Test
  void aLargeTableWaitsForRetype() {
    load(0, "n,t\n1,a\n");
    assertThat(reason(load(3, "n,t\n2.5,b\n", "max_rewrite_size=1KB")))
        .contains("firn retype --stream s --column n --to double");
    assertThat(retype("n", "double", "--json").expect(0).json())
        .containsEntry("from", "long")
        .containsEntry("to", "double");
    sync(0, "max_rewrite_size=1KB");
    assertThat(query("select n from s")).containsExactlyInAnyOrder("1.0", "2.5");
  }

  @Test
  void aPartitionColumnCannotWidenButTheTablesOtherColumnsCan() {
    load(0, "p,n\n1,1\n2,2\n", "partition_by=[p]");
    write("s/fits.csv", "p,n\n3,0.5\n");
    assertThat(reason(load(3, "p,n\n1.5,1\n", "partition_by=[p]"))).contains("partitioned by it");
    assertThat(query("select p, n from s")).containsExactlyInAnyOrder("1|1.0", "2|2.0", "3|0.5");
    assertThat(retype("p", "string").expect(2).err()).contains("partitioned by it");
  }

  @Test
  void aComputedColumnWidensWithItsInput() {
    String[] settings = {"computed.twice=n * 2", "drop_columns=[n]"};
    load(0, "id,n\n1,1\n", settings);
    load(0, "id,n\n2,0.25\n", settings);
    assertThat(query("select twice from s")).containsExactlyInAnyOrder("2.0", "0.5");
  }

  @Test
  void nestedColumnsWidenToo() {
    String fields =
        "optional group g { optional %s n; optional int32 d (DATE); repeated %1$s all; %s }";
    write(
        "s/1.parquet",
        ParquetFiles.of(
            fields.formatted("int64", ""),
            1,
            (row, i) -> row.addGroup("g").append("n", 5L).append("d", -141_430).append("all", 6L)));
    sync(0);
    write(
        "s/2.parquet",
        ParquetFiles.of(
            fields.formatted("double", "optional boolean b;"),
            1,
            (row, i) -> row.addGroup("g").append("n", 0.5).append("b", true)));
    sync(0);
    assertThat(query("select cast(g as string) from s"))
        .containsExactlyInAnyOrder("{5.0, 1582-10-12, [6.0], null}", "{0.5, null, [], true}");
  }

  @Test
  void retypeRefusesToLoseAValue() {
    load(0, "zip,day,x\n00501,04/05/2031,2.5\n10001,05/06/2031,10000000\n");
    assertThat(retype("x", "long").expect(2).err()).contains("\"2.5\"");
    assertThat(retype("day", "date").expect(2).err()).contains("date_order");
    assertThat(retype("zap", "long").expect(2).err()).contains("Did you mean zip?");
    assertThat(retype("x", "string", "--set", "defaults.types.x=double").expect(2).err())
        .contains("types");
    assertThat(columns()).containsExactly("zip|string", "day|string", "x|double");

    retype("day", "date", "--set", "defaults.date_order=dmy").expect(0);
    retype("ZIP", "int").expect(0);
    retype("x", "string").expect(0);
    assertThat(retype("x", "string").expect(0).out()).contains("already");
    assertThat(query("select zip, day, x from s"))
        .containsExactlyInAnyOrder("501|2031-05-04|2.5", "10001|2031-06-05|10000000");
    assertThat(sync(0)).containsEntry("files_loaded", 0);
  }

  @Test
  void aColumnRemembersTheDateOrderAndDecimalMarkOfEarlierFiles() {
    write("s/0.csv", "day;n\n04/05/2031;1.234\n");
    load(0, "day;n\n25/04/2031;12,5\n");
    load(0, "day;n\n01/02/2031;1,234\n");
    assertThat(query("select day, n from s"))
        .containsExactlyInAnyOrder("2031-05-04|1234.0", "2031-04-25|12.5", "2031-02-01|1.234");

    write("s/us.csv", "day;n\n04/26/2031;1\n");
    assertThat(reason(load(3, "day;n\n03/04/2031;1\n"))).contains("date_order");
  }

  @Test
  void oneFileOfAFirstLoadDecidesTheDecimalMarkOfAnother() {
    write("s/0.csv", "n;p\n1.250;4\n");
    load(0, "n;p\n980;3,99\n");
    assertThat(query("select n, p from s")).containsExactlyInAnyOrder("1250|4.0", "980|3.99");
  }

  @Test
  void aVariantNeedsFormatVersion3AndSpark4() {
    write(
        "s/1.json",
        "{\"id\":1,\"v\":{\"a\":[1.50,\"x\"]}}\n{\"id\":2,\"v\":\"[1]\"}\n{\"id\":3,\"v\":12345678901234567890}");
    String[] settings = {"types.v=variant", "table_properties.format-version=3"};
    if (!Variants.areSupported()) {
      assertThat((String) sync(2, settings).get("error")).contains("Spark 4");
      return;
    }
    assertThat((String) sync(2, settings[0]).get("error")).contains("format-version: 3");
    write("s/2.json", "{\"id\":4,\"v\":{\"a\":1,\"a\":2}}");
    write("s/3.json", "{\"id\":5,\"v\":[0.1234567890123456789012345678901234567890]}");
    assertThat(sync(3, settings)).containsEntry("files_held", 2);
    assertThat(query("select to_json(v) from s"))
        .containsExactlyInAnyOrder("{\"a\":[1.5,\"x\"]}", "\"[1]\"", "12345678901234567890");
  }

  @Test
  void anInputDoesNotWidenIfItsComputedColumnCannot() {
    String[] settings = {"computed.twice=n * 2", "drop_columns=[n]", "partition_by=[twice]"};
    load(0, "id,n\n1,1\n", settings);
    assertThat(reason(load(3, "id,n\n2,0.25\n", settings))).contains("twice", "partitioned by it");
    load(3, "id,n\n3,9007199254740993\n", settings);
    assertThat(query("select twice from s")).containsExactlyInAnyOrder("2", "18014398509481986");
  }

  @Test
  void mapKeyTypesAndDottedFieldNamesAreMergedAcrossFiles() {
    String fields =
        "required group m (MAP) { repeated group key_value { required %s key; required int32 value; } }"
            + " required group g { required int32 a.b; required group a { required int32 b; } }";
    for (boolean wide : List.of(false, true)) {
      write(
          "s/" + wide + ".parquet",
          ParquetFiles.of(
              fields.formatted(wide ? "int64" : "int32"),
              1,
              (row, i) -> {
                Group entry = row.addGroup("m").addGroup(0).append("value", 2);
                if (wide) {
                  entry.add("key", 1L << 40);
                } else {
                  entry.add("key", 1);
                }
                row.addGroup("g").append("a.b", 3).addGroup("a").append("b", 4);
              }));
    }
    sync(0);
    assertThat(query("select map_keys(m)[0], g.a_b, g.a.b from s"))
        .containsExactlyInAnyOrder("1|3|4", "1099511627776|3|4");
  }

  @Test
  void retypeReadsAllValuesWithOneDecimalMark() {
    load(0, "n,t\n1.234,a\n1.234.567,b\n");
    assertThat(retype("n", "double").expect(2).err()).contains("1.234.567");
    retype("n", "long", "--set", "defaults.decimal_mark=,").expect(0);
    assertThat(query("select n from s")).containsExactlyInAnyOrder("1234", "1234567");
  }
}
