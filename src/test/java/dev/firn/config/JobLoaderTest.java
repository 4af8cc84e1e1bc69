package dev.firn.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.diagnostics.Failure;
import dev.firn.job.CsvSettings;
import dev.firn.job.Destination;
import dev.firn.job.Identity;
import dev.firn.job.Job;
import dev.firn.job.Routing;
import dev.firn.job.SourceSettings;
import dev.firn.job.StreamSettings;
import dev.firn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how job files and flags become a {@link Job}, and the errors for invalid settings. */
class JobLoaderTest {
  private static final String LOCAL = "source: {url: data}\ndestination: {warehouse: tables}\n";

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>();

  private Job load(String yaml, String... assignments) {
    return load(
        yaml,
        new JobLoader.Arguments(
            "conf/My Job.yaml", null, null, null, List.of(), List.of(assignments)));
  }

  private Job load(String yaml, JobLoader.Arguments arguments) {
    Programs.unchecked(
        () ->
            Files.writeString(
                Files.createDirectories(folder.resolve("conf")).resolve("My Job.yaml"), yaml));
    return new JobLoader(folder, environment).load(arguments);
  }

  @Test
  void pathsStartAtTheJobFileAndTheNamespaceComesFromItsName() {
    Job job = load(LOCAL);
    assertThat(job.source().url()).isEqualTo("file://" + folder + "/conf/data/");
    assertThat(job.destination())
        .isEqualTo(new Destination.Local(folder.resolve("conf/tables"), Map.of()));
    assertThat(job.namespace()).isEqualTo("my_job");
    assertThat(load("source: {url: 's3://my-shop/data'}").namespace())
        .isEqualTo("my_job_my_shop_s3");
  }

  @Test
  void aWatcherWithoutAQueueListsAtItsIntervalHoweverLong() {
    assertThat(load(LOCAL, "watch.interval=6h").watch().withoutEvents()).hasHours(6);
    assertThat(load(LOCAL, "watch={interval: 6h, full_listing_every: 2h}").watch().withoutEvents())
        .hasHours(2);
  }

  @Test
  void sparksOptionsKeepAnEmptyValueAndHideASecret() {
    Job job =
        load(
            LOCAL
                + "defaults: {reader: spark, options: {quote: '', apiKey: hunter2}}\n"
                + "streams: {a: {format: CSV}, b: {reader: firn, options: null}}");
    assertThat(job.streams().get("a").reading().spark())
        .hasToString("Spark[format=csv, options={quote=}, secrets={apiKey=****}]");
  }

  @Test
  void aStreamOfSparksMayUndoADefaultOfFirnsReader() {
    String streams = "\nstreams: {a: {reader: spark, format: csv, encoding: null}}";
    assertThat(load(LOCAL + "defaults: {encoding: UTF-8}" + streams).streams()).containsKey("a");
    assertThatThrownBy(() -> load(LOCAL + "defaults: {encoding: UTF-8, reader: spark}" + streams))
        .hasMessageContaining("defaults.encoding is a setting of firn's reader");
  }

  @Test
  void flagsOverrideTheFile() {
    Job job =
        load(
            "source: {url: 's3://a/', region: eu-west-1}\ndestination: {type: rest, uri: 'http://127.0.0.1:1', namespace: Kept}",
            new JobLoader.Arguments(
                "conf/My Job.yaml",
                "in",
                "out",
                null,
                List.of(),
                List.of("streams.\"a.b\".pattern=[a-z]+", "destination.properties.s3.endpoint=x")));
    assertThat(job.source()).isEqualTo(new SourceSettings.Folder(folder.resolve("in").toString()));
    assertThat(job.destination())
        .isEqualTo(new Destination.Local(folder.resolve("out"), Map.of("s3.endpoint", "x")));
    assertThat(job.namespace()).isEqualTo("Kept");
    assertThat(job.settingsOf("a.b").pattern()).hasToString("[a-z]+");
  }

  @Test
  void aLocalSourceKeepsTheFeedAndTheRulesForStreams() {
    var local =
        new JobLoader.Arguments("conf/My Job.yaml", "in", "out", null, List.of(), List.of());
    String source = "source: {url: 's3://a/', region: eu-west-1, %s}";
    assertThat(load(source.formatted("feed: dms"), local).defaults().reading().changes())
        .isNotNull();
    assertThat(load(source.formatted("stream_from: '^(?<stream>[a-z]+)_'"), local).routing().rule())
        .isInstanceOf(Routing.ByPath.class);
  }

  @Test
  void aStreamsSettingsOverrideTheDefaults() {
    Job job =
        load(
            """
        defaults: {csv: {delimiter: '\\t', skip_rows: 2}, pattern: x, max_batch_size: 1.5KB, modified_after: 2026-10-29}
        streams:
          007: &base {csv: {skip_rows: 0}, pattern: null}
          no: {<<: *base, table: NO}
          bare:""");
    assertThat(job.settingsOf("007").reading().csv())
        .isEqualTo(
            new CsvSettings("\t", null, null, null, null, List.of(), 0, 0, false, null, null));
    assertThat(job.settingsOf("no"))
        .extracting(StreamSettings::table, StreamSettings::pattern, StreamSettings::maxBatchBytes)
        .containsExactly("NO", null, 1536L);
    assertThat(job.settingsOf("bare").modifiedAfter()).isEqualTo("2026-10-29T00:00:00Z");
  }

  @Test
  void setMergesAMappingIntoTheJobAndNullRemovesAValue() {
    StreamSettings settings =
        load(
                "defaults: {types: {a: long}, table: t, null_values: NULL}",
                "defaults.types={b: date}",
                "defaults.table=null")
            .defaults();
    assertThat(settings.reading().values().types()).containsOnlyKeys("a", "b");
    assertThat(settings.reading().values().nullValues().forAll()).containsExactly("NULL");
    assertThat(settings.table()).isNull();
  }

  @Test
  void onlyACatalogPropertyKeepsBracesAsText() {
    Job job = load(LOCAL, "streams.properties.types={a: long}", "destination.properties.p={a: b}");
    assertThat(job.settingsOf("properties").reading().values().types()).containsOnlyKeys("a");
    assertThat(job.destination().properties()).containsEntry("p", "{a: b}");
  }

  @Test
  void anEmptyReferenceCountsAsNotSet() {
    Job job =
        load(
            "{source: {url: data, region: '${R:-}'}, destination: {type: rest, uri: 'http://127.0.0.1:1', credential: '${C:-}', token: t}}");
    assertThat(((Destination.Rest) job.destination()).credential()).isNull();
  }

  @Test
  void referencesAreReplacedOnce() throws IOException {
    environment.put("A", "${B}$1");
    Files.writeString(folder.resolve("word"), "file\n");
    assertThat(load("name: '${A} ${B:-default} ${file:../word} $${A}'").name())
        .isEqualTo("${B}$1 default file ${A}");
  }

  @Test
  void horizonAcceptsSnowflakesAccountAndRegionNames() {
    var horizon =
        (Destination.Horizon)
            load("destination: {type: horizon, account: MyOrg-My_Account, database: D, role: R, region: AWS_AP_SOUTH_1, pat: '${PAT}'}")
                .destination();
    assertThat(horizon.uri())
        .hasToString("https://myorg-my-account.snowflakecomputing.com/polaris/api/catalog");
    assertThat(horizon.region()).isEqualTo("ap-south-1");
    assertThatThrownBy(((Identity.AccessToken) horizon.identity()).token()::reveal)
        .hasMessageContaining("destination.pat needs the environment variable PAT");
    environment.put("PAT", "ver:1-hint:secret");
    assertThat(((Identity.AccessToken) horizon.identity()).token().reveal())
        .isEqualTo("ver:1-hint:secret");
    assertThat(horizon.toString()).doesNotContain("hint");
  }

  @Test
  void eachCatalogServicesRulesAreCheckedWithoutContactingIt() {
    String tables =
        "destination: {type: s3tables, table_bucket_arn: 'arn:aws:s3tables:eu-west-1:111122223333:bucket/b'}";
    assertThat(load(tables, "name=_AWS Städte").namespace()).isEqualTo("firn_aws_stadte");
    Map.of(
            "destination.namespace=aws_raw", "Use firn_aws_raw",
            "streams.a.table=Orders", "Use orders",
            "defaults.rename.a=B", "capital letter",
            "defaults.table_properties.gc.enabled=false", "own maintenance",
            "defaults.table_properties.write.data.path=s3://x", "chooses where")
        .forEach(
            (setting, message) ->
                assertThatThrownBy(() -> load(tables, setting)).hasMessageContaining(message));
    assertThatThrownBy(
            () -> load("destination: {type: glue, warehouse: 's3://b', namespace: my-db}"))
        .hasMessageContaining("Use my_db");
    assertThatThrownBy(
            () ->
                load(
                    "destination: {type: horizon, account: a-b, database: D, role: R, pat: x, oauth_token: y}"))
        .hasMessageContaining("one way to sign in");
  }

  @Test
  void everyExampleJobIsValid() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("conf"))) {
      assertThat(
              files
                  .filter(file -> file.toString().endsWith(".yaml"))
                  .map(
                      file ->
                          new JobLoader(Path.of(""), Map.of("CATALOG_PASSWORD", "x"))
                              .load(
                                  new JobLoader.Arguments(
                                      file.toString(), null, null, null, List.of(), List.of())))
                  .<Class<?>>map(job -> job.destination().getClass()))
          .containsAll(List.of(Destination.class.getPermittedSubclasses()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      quoteCharacter = '`',
      textBlock =
          """
      sorce: {}                                        > My Job.yaml:2: sorce is not a known key. Did you mean source?
      streams: {a: {csv: {delimeter: x}}}              > streams.a.csv.delimeter is not a known key. Did you mean delimiter?
      defaults: {compact_after: 1}                     > must be off, or a number of data files of at least 2
      defaults: {expire_snapshots: 7}                  > a length of time such as 30s
      defaults: {mode: merge}                          > must be append, upsert, history or full_refresh
      defaults: {on_rewrite: keep}                     > must be append, replace or skip
      defaults: {mode: upsert}                         > defaults.key is missing
      streams: {a: {mode: upsert}}                     > streams.a.key is missing
      streams: {a: {key: id, delete_when: gone}}       > streams.a.delete_when applies only with mode: upsert
      defaults: {order_by: at}                         > defaults.order_by applies only with mode: upsert
      defaults: {reader: spark}                        > defaults.format must name a Spark data source
      defaults: {options: {header: true}}              > defaults.options applies only with reader: spark
      defaults: {reader: spark, format: xml}           > defaults.options.rowTag is missing
      streams: {a: {reader: spark, format: csv, csv: {header: true}}} > streams.a.csv is a setting of firn's reader
      defaults: {reader: spark, options: {PathGlobFilter: x}}         > firn chooses the files
      defaults: {reader: spark, options: {ignoreCorruptFiles: true}}  > as loaded without its rows
      defaults: {reader: spark, options: {samplingRatio: 0.1}}        > outside the sample
      watch: {interval: 0s}                            > watch.interval must be a length of time
      defaults: {pattern: '('}                         > must be a regular expression
      defaults: {max_batch_files: 0}                   > at least 1, not "0"
      defaults: {types: {a: decimal(12,2)}}            > in quotes
      defaults: {types: {_olake_id: long}}             > does not name a data column
      defaults: {encoding: klingon}                    > must be an encoding
      defaults: {csv: yes}                             > must hold keys with values
      name: ${UNSET}                                   > needs the environment variable UNSET
      source: {url: 'https://b/'}                      > must be s3://bucket/prefix/, a Hadoop URL
      source: {url: 's3://b', access_key_id: k}        > source.secret_access_key is missing
      source: {url: data, region: x}                   > applies only to an s3:// source
      destination: {type: glue}                        > destination.warehouse is missing
      destination: {account: a-b}                      > destination.type is missing
      destination: {type: horizon, account: a-b}       > destination.database is missing
      {source: {url: .}, destination: {warehouse: l}}  > is inside the source
      defaults: {path: a}                              > belongs to one stream
      streams: {a: {path: ../b}}                       > must be a folder under source.url
      defaults: {partition_by: [week(a)]}              > Give a column, or one of
      defaults: {key: id, drop_columns: id}            > leaves out id
      defaults: {rename: {a: _olake_id}}               > does not name a data column
      source: {url: 's3://b', external_id: x}          > source.role_arn is missing
      source: {url: 's3a://b', role_arn: 'arn:x'}      > applies only to an s3:// source
      source: {url: 'gs://b', requester_pays: true}    > applies only to an s3:// source
      destination: {type: custom}                      > destination.properties.type is missing
      {name: a, name: b}                               > appears twice
      """)
  void aMistakeIsNamedWithItsPlace(String yaml, String message) {
    assertThatThrownBy(() -> load("# a job\n" + yaml))
        .hasMessageContaining(message)
        .matches(thrown -> ((Failure) thrown).isUserError());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "destination:\n  pat: hunter2: x",
        "source: {url: 's3://key:hunter2@b/'}",
        "source: {secret_access_key:hunter2}",
        "destination: {type: rest, uri: 'http://u:hunter2@h'}"
      })
  void aMistakeNeverRepeatsASecret(String yaml) {
    assertThatThrownBy(() -> load(yaml))
        .isInstanceOf(Failure.class)
        .hasMessageNotContaining("hunter2");
  }
}
