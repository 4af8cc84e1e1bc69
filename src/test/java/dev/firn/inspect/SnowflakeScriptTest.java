package dev.firn.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.config.JobLoader;
import dev.firn.job.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class SnowflakeScriptTest {
  private static final String HORIZON =
      "{type: horizon, account: a-b, database: DEMO, role: LOADER, namespace: raw, ";

  /** Comments, quoted names and strings, as Snowflake's lexer sees them. */
  private static final Pattern TEXT =
      Pattern.compile("--.*|\"(?:[^\"]|\"\")*+\"|'(?:[^'\\\\]|''|\\\\.)*+'");

  private static String script(String destination, String... settings) {
    List<String> all =
        Stream.concat(Stream.of("destination=" + destination), Stream.of(settings)).toList();
    Job job =
        new JobLoader(Path.of(""), Map.of())
            .load(new JobLoader.Arguments(null, null, null, null, List.of(), all));
    return SnowflakeScript.of(job, () -> List.of("orders"), null);
  }

  @Test
  void horizonIsSetUpForTheJobsWayOfSigningInWithoutReadingItsSecret() {
    assertThat(script(HORIZON + "pat: '${UNSET}'}", "defaults.key=[shop, Order ID]"))
        .contains(
            "CREATE DATABASE IF NOT EXISTS \"DEMO\"",
            "SET QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE",
            "SET STORAGE_SERIALIZATION_POLICY = COMPATIBLE",
            "SET ENABLE_DATA_COMPACTION = FALSE",
            "TYPE = SERVICE",
            "ENFORCED_NOT_REQUIRED",
            "GRANT USAGE, CREATE SCHEMA ON DATABASE \"DEMO\" TO ROLE \"LOADER\"",
            "ROLE_RESTRICTION = 'LOADER'",
            "VIEW \"DEMO\".\"raw\".\"orders_latest\"",
            "PARTITION BY \"shop\", \"order_id\" ORDER BY");
    assertThat(script(HORIZON + "user: etl, private_key: key.p8}"))
        .contains("ALTER USER \"ETL\" SET RSA_PUBLIC_KEY", "uses the column id as its key")
        .doesNotContain("ACCESS TOKEN");
    assertThat(script(HORIZON + "oidc_token_file: t}"))
        .contains("WORKLOAD_IDENTITY", "OIDC_AUDIENCE_LIST");
    assertThat(script(HORIZON + "oauth_token: t}"))
        .contains("EXTERNAL_OAUTH_SCOPE_DELIMITER", "EXTERNAL_OAUTH_SCOPE_MAPPING_ATTRIBUTE");
  }

  @Test
  void theAwsCatalogsAreLinkedReadOnly() {
    String bucket =
        "{type: s3tables, table_bucket_arn: 'arn:aws:s3tables:eu-west-1:111122223333:bucket/lake', namespace: raw";
    assertThat(script(bucket + "}"))
        .contains(
            "'https://s3tables.eu-west-1.amazonaws.com/iceberg'",
            "AWS_S3TABLES",
            "VENDED_CREDENTIALS",
            "ALLOWED_WRITE_OPERATIONS = NONE",
            "VIEW \"FIRN_RAW_VIEWS\".\"raw\".\"orders_latest\"",
            "FROM \"FIRN_RAW\".\"raw\".\"orders\"");
    assertThat(script(bucket + ", via: glue}"))
        .contains("AWS_GLUE", "CATALOG_NAME = '111122223333:s3tablescatalog/lake'");
    assertThat(
            script(
                "{type: glue, warehouse: 's3://lake/it''s', region: eu-west-1, catalog_id: '111122223333'}"))
        .contains(
            "STORAGE_BASE_URL = 's3://lake/it''s/'",
            "EXTERNAL_VOLUME = 'FIRN_FIRN_VOLUME'",
            "ALLOW_WRITES = FALSE");
    assertThatThrownBy(() -> script("{warehouse: lake}"))
        .hasMessageContaining("horizon, glue and s3tables");
  }

  @Test
  void theViewOfAHistoryTableHasItsCurrentRows() {
    assertThat(script(HORIZON + "pat: x}", "defaults={mode: history, key: id}"))
        .contains("\"orders_latest\"", "WHERE \"_is_current\";")
        .doesNotContain("QUALIFY");
  }

  @Property(tries = 200, seed = "7")
  void noNameChangesWhatTheStatementsDo(
      @ForAll
          @StringLength(min = 1, max = 8)
          @Chars({'"', '\'', '\\', ';', '-', '%', 's', ' ', '/', '*', '$'})
          String name) {
    assertThat(statements("x" + name)).isEqualTo(statements("x"));
  }

  private static String statements(String name) {
    String sql =
        script(
            HORIZON + "pat: x}",
            Stream.of(
                    "destination.database=",
                    "destination.role=",
                    "destination.namespace=",
                    "defaults.table=")
                .map(key -> key + name)
                .toArray(String[]::new));
    return TEXT.matcher(sql).replaceAll("?");
  }

  @Test
  void aLineBreakInANameIsRefused() {
    assertThatThrownBy(() -> statements("a\nDROP TABLE b"))
        .hasMessageContaining("control character");
  }
}
