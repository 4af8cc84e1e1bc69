package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.testing.Minio;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests {@code spark.read.format("firn")}. */
class DataFrameSourceIT extends LocalRun {
  private final SparkSession spark = InProcess.spark().get().newSession();

  @BeforeEach
  void activate() {
    spark.conf().set("spark.sql.session.timeZone", "UTC");
    SparkSession.setActiveSession(spark);
  }

  @AfterEach
  void deactivate() {
    SparkSession.clearActiveSession();
  }

  private DataFrameReader read() {
    return spark.read().format("firn");
  }

  private String path(String below) {
    return folder + "/data/" + below;
  }

  private static List<String> rows(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.mkString("|")).toList();
  }

  @Test
  void givesTheColumnsAndValuesOfASync() {
    write("s/region=eu/_a [1].csv", "ID;Zip;Day;Price;Price;note\n1;007;25/04/2026;1,5;2;\n");
    write("s/region=us/b.csv", "Day,ID,Zip,qty\n04/05/2026,2,10001,x\n04/05/2026,5,10002,3\n");
    write("s/c.jsonl", "{\"id\": 3, \"at\": \"2026-03-02T10:00:00Z\", \"more\": {\"a\": [1]}}\n");
    write("s/empty.csv", "ID,Zip\n");
    write("s/_SUCCESS", "");
    sync(0, "types.qty=int", "on_error=rescue", "rename.zip=Post Code");

    Dataset<Row> rows =
        read()
            .options(Map.of("TYPES.Qty", "int", "On_Error", "rescue", "rename.Zip", "Post Code"))
            .load(path("s"));

    assertThat(
            Stream.of(rows.schema().fields())
                .map(column -> column.name() + "|" + column.dataType().simpleString()))
        .containsExactlyElementsOf(
            Stream.concat(columns().stream(), Stream.of("_rescued|string")).toList());
    String all =
        Stream.of(rows.columns())
            .map("`%s`"::formatted)
            .collect(
                Collectors.joining(", ", "to_json(struct(", ", _source_file, _source_version))"));
    assertThat(rows(rows.selectExpr(all)))
        .hasSize(4)
        .containsExactlyInAnyOrderElementsOf(query("select " + all + " from s"));
    assertThat(rows.count()).isEqualTo(4);
    assertThat(rows.queryExecution().executedPlan().toString()).contains("ColumnarToRow");
  }

  @Test
  void readsFilesFoldersAndSeveralOfThemFromSql() {
    write("s/day=1/a.txt", "id^name\n1^Ann\n");
    write("s/day=2/b.txt", "id^name\n2^null\n");
    write("s/day=2/c.txt", "id^name\n3^Cy\n");
    write("s/day=2/left out.txt", "id^name\n4^Di\n");
    assertThat(
            rows(
                read()
                    .option("csv.delimiter", "^")
                    .option("null_values", "[Cy, null]")
                    .option("exclude", "left")
                    .load(
                        path("s/day=1/a.txt"), "file:" + path("s/day=2/"), path("s/day=2/c.txt"))))
        .containsExactly("1|Ann|1", "2|null|2", "3|null|2");
    spark.sql(
        "create temporary view v using firn options (path '%s', `CSV.Delimiter` '^')"
            .formatted(path("s/day=2/left out.txt")));
    assertThat(rows(spark.sql("select name, id + 1 from v"))).containsExactly("Di|5");
  }

  @Test
  void givesSourceColumnsAndCarriedFields() {
    write("s/a.jsonl", "\n{\"items\": [{\"sku\": \"a\"}], \"id\": 7}\n");
    assertThat(
            rows(
                read()
                    .option("source_columns", "[line, entry]")
                    .option("json.records_path", "items")
                    .option("json.carry", "[id]")
                    .load(path("s"))
                    .select("id", "sku", "_source_line", "_source_entry")))
        .containsExactly("7|a|2|null");
  }

  @Test
  void aSchemaChoosesNamesAndTypes() {
    write("s/a.csv", "ID,Unit Price,zip,at,left\n007,1.5,007,2026-01-02 03:00:00,x\n");
    write("j/a.jsonl", "{\"id\": 1, \"n\": \"many\"}\n");
    write("e/a.csv", "id\n");
    spark.conf().set("spark.sql.session.timeZone", "Europe/Rome");
    StructType schema =
        StructType.fromDDL("zip string, `Unit Price` decimal(9,2), Id int, at timestamp");

    Dataset<Row> rows = read().schema(schema).load(path("s"));

    assertThat(rows.schema()).isEqualTo(schema);
    assertThat(rows(rows.selectExpr("zip", "`Unit Price`", "Id", "unix_seconds(at) % 86400")))
        .containsExactly("007|1.50|7|7200");
    assertThat(rows(rows.select("_source_file"))).singleElement().asString().endsWith("a.csv");
    assertThat(
            rows(read().schema("later date, n int").option("on_error", "rescue").load(path("j"))))
        .containsExactly("null|null|{\"n\":\"many\"}");
    assertThat(rows(read().schema("id int").load(path("e")))).isEmpty();

    write("n/a.json", "{\"v\":[{\"a b\":{\"k\":1}}]}");
    assertThat(
            rows(
                read()
                    .schema("v array<struct<`a b`: map<string, int>>>")
                    .load(path("n"))
                    .selectExpr("v[0].`a b`.k")))
        .containsExactly("1");
  }

  @Test
  void wildcardsMatchFilesAndFoldersButOnlyData() {
    List<String> names =
        List.of("d=1/r1.csv", "d=1/r[1].csv", "d=1/x/r2.csv", "d=2/r3.txt", ".old/r4.csv");
    names.forEach(name -> write("s/" + name, "id,n\n" + names.indexOf(name) + ",1\n"));
    write("s/d=2/_SUCCESS", "");
    Map.of(
            "*", List.of("0|1|1", "1|1|1", "2|1|1", "3|1|2"),
            "*/r?.csv", List.of("0|1|1"),
            "{d=1/x,d=[2-9]}/*", List.of("2|1|1", "3|1|2"),
            "d=1/r[1].csv", List.of("1|1"),
            "d=1/r[12].csv", List.of("0|1"))
        .forEach(
            (glob, expected) ->
                assertThat(rows(read().load(path("s/" + glob))))
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  @Test
  void aFileThatWouldBeHeldFailsTheReadWithItsReason() {
    write("s/1.csv", "id,n\n1,2\n");
    Dataset<Row> before = read().load(path("s"));
    write("s/2.csv", "id,n\n2,1\n3,many\n");
    assertThatThrownBy(() -> read().option("types.n", "int").load(path("s")))
        .hasMessageContainingAll("2.csv, line 3", "many", ".option(\"on_error\", \"rescue\")")
        .hasMessageNotContaining("retype");

    assertThat(rows(before)).containsExactly("1|2");
    write("s/1.csv", "id,n\n1,22\n");
    assertThatThrownBy(before::count).hasMessageContaining("1.csv was changed or deleted");
  }

  @Test
  void whatCannotBeObeyedIsRefused() {
    write("s/1.csv", "id,n\n1,2\n");
    write("s/_SUCCESS", "id\n1\n");
    String files = path("s");
    Map.of(
            "csv.delimter", "Did you mean delimiter?",
            "header", "Use csv.header",
            "multiLine", "Remove it",
            "where", "where is not a known key",
            "checks.c", "checks is not a known key",
            "unique", "unique is not a known key",
            "csv.header", "must be true or false",
            "decrypt.passphrase", "as references")
        .forEach(
            (option, message) ->
                assertThatThrownBy(() -> read().option(option, "hunter2").load(files))
                    .hasMessageContaining(message));
    Map.of(
            "id int, name string",
            "by name, and not by position",
            "id smallint",
            "the files have bigint",
            "id int, _source_file string",
            "metadata columns",
            "id int, ID int",
            "names differ")
        .forEach(
            (schema, message) ->
                assertThatThrownBy(() -> read().schema(schema).load(files))
                    .hasMessageContaining(message));
    assertThatThrownBy(() -> read().schema("id int").option("types.id", "long").load(files))
        .hasMessageContaining("cannot be used with a schema");
    assertThatThrownBy(() -> read().option("provider", "firn").load(files))
        .hasMessageContaining("TEMPORARY VIEW");
    assertThatThrownBy(() -> read().load()).hasMessageContaining("needs a file or a folder");
    assertThatThrownBy(() -> read().load(files, path("t"))).hasMessageContaining("no file at");
    assertThatThrownBy(() -> read().load(files + "/_*")).hasMessageContaining("No data file");
    assertThatThrownBy(() -> read().load(files + "/[1")).hasMessageContaining("not valid");
    assertThatThrownBy(() -> read().load(files + "/_SUCCESS")).hasMessageContaining("is not data");
    assertThatThrownBy(() -> read().option("pattern", "z$").load(files))
        .hasMessageContaining("has a row");
  }

  @Test
  void reachesStorageAsTheSessionSaysAndKeepsItsSecretOutOfPlans() {
    Minio minio = Minio.get();
    String bucket = minio.newBucket();
    minio.put(bucket, "a b/50%.csv", "id,name\n1,Ann\n");
    minio.put(bucket, "c.csv", "id,name\n2,Bo\n");
    Map.of(
            "endpoint",
            minio.endpoint().toString(),
            "endpoint.region",
            "us-east-1",
            "path.style.access",
            "true",
            "access.key",
            Minio.USER,
            "secret.key",
            Minio.PASSWORD)
        .forEach((key, value) -> spark.conf().set("fs.s3a." + key, value));

    Dataset<Row> rows =
        read()
            .load(
                "s3a://" + bucket + "/a b",
                "s3a://" + bucket + "/c.csv",
                "s3a://" + bucket + "/*/5*");

    assertThat(rows(rows)).containsExactly("1|Ann", "2|Bo");
    assertThat(rows.queryExecution() + rows.queryExecution().executedPlan().toJSON())
        .doesNotContain(Minio.PASSWORD);
  }
}
