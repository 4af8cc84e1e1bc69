package dev.firn.schema.infer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.value.TypeMerging;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.Reads;
import dev.firn.vector.RowBatch;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded values give the same rows, profiles and holds with and without the shortcut for plain
 * values. {@link Reads} makes that comparison for every file that it reads.
 */
class PlainValuesTest {
  private static final List<String> TYPES =
      List.of(
          "string",
          "boolean",
          "int",
          "long",
          "float",
          "double",
          "decimal(9,2)",
          "decimal(18,0)",
          "decimal(38,6)",
          "date",
          "timestamp",
          "timestamptz");
  private static final List<String> SETTINGS =
      List.of(
          "trim=false",
          "trim=true",
          "null_values=[NA, '0', '1.5', 'true']",
          "timezone=Europe/Paris",
          "decimal_mark=comma",
          "decimal_mark=point",
          "date_format=yyyyMMdd",
          "date_order=dmy",
          "infer_types=false",
          "on_error=rescue",
          "json_column=raw");
  private static final List<String> ODD =
      List.of(
          "0",
          "-0",
          "-0.0",
          "0.0",
          "0.000",
          "00",
          "007",
          "+1",
          "1.",
          ".5",
          "-.5",
          "-",
          ".",
          "1..2",
          "1.2.3",
          "1.250",
          "0.05",
          "1e5",
          "72E1",
          "1e5f",
          "5kg",
          "5kg ",
          "5 May 2026",
          "5May2026",
          "20260131T100000",
          "12e4567a-e89b-12d3-a456-426614174000",
          "202a-01-31",
          "2147483647",
          "2147483648",
          "-2147483648",
          "-2147483649",
          "9007199254740992",
          "9007199254740993",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "99999999999999.99",
          "0.10000000000000001",
          "9999999.99",
          "10000000.00",
          "20260131",
          "1.5",
          "NA",
          "true",
          "TRUE",
          "False",
          "fal\u017fe",
          "true ",
          " true",
          "yes",
          "NaN",
          "inf",
          "\u0131nf",
          "Infinity",
          "-inf",
          "May 5, 2026",
          "May  5 2026",
          "may day",
          "Room 5",
          "new",
          "\u00e9t\u00e9",
          "\ud83d\ude00",
          " a",
          "a ",
          " ",
          "\u00a0",
          "\u20031",
          "2026-02-29",
          "2024-02-29",
          "0001-01-01",
          "2500-01-01",
          "9999-12-31",
          "2026-01-31 ",
          "2026-01-31T10:00",
          "2026-01-31T24:00:00",
          "2026-01-31T00:00:00",
          "2026-01-31 10:00:00.123456789",
          "2026-01-31T10:00:00.120000000Z",
          "2026-01-31T10:00:00 UTC",
          "2026-01-31T10:00:00+0530",
          "1969-12-31T23:59:59.999999-08:00",
          "31/01/2026",
          "01/02/2026");

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.tsv", "a.jsonl"})
  void theShortcutChangesNothing(String name) {
    Random random = new Random(name.hashCode());
    int loaded = 0;
    for (int round = 0; round < 300; round++) {
      String type = pick(random, TYPES);
      String text = file(name, random, type);
      String setting = pick(random, SETTINGS);
      loaded += Reads.into(type, name, text, setting, "drop_columns=[n]").rows().size();
      Reads.into(type, name, text, setting, "drop_columns=[n]", "types.v=" + type);
      Reads.file(name, text, setting);
    }
    assertThat(loaded).isGreaterThan(1000);
  }

  @Test
  void plainValuesDoNotPileUpWhileAFileIsOnlyProfiled() {
    byte[] csv = ("v,added\n" + ("x".repeat(1000) + ",1\n").repeat(5000)).getBytes(UTF_8);
    ReadSettings settings = Reads.settings();
    Type string = Types.StringType.get();
    TargetSchema target =
        new TargetSchema(
            TypeMerging.schema(Map.of("v", string)).columns(),
            HeaderMapping.NONE,
            settings.values());
    RowBatch batch = RowBatch.of(List.of(string), json -> new Object[2]);
    SourceFile file = new SourceFile("mem:/a.csv", "1", csv.length, Instant.EPOCH);
    try (FileRowReader rows = new FileRowReader(new Reads.Bytes(csv), file, settings, target)) {
      rows.putPlainValuesInto(batch);
      assertThat(rows.next()).isNull();
      assertThat(rows.report()).isInstanceOf(FileReport.Read.class);
    }
    assertThat(batch.variableBytes()).isLessThan(csv.length / 2);
  }

  private static String file(String name, Random random, String type) {
    boolean json = name.endsWith("jsonl");
    String delimiter = name.endsWith("tsv") ? "\t" : ",";
    StringBuilder text = new StringBuilder(json ? "" : "n" + delimiter + "v\n");
    int oddOneIn = random.nextBoolean() ? 3 : 40;
    for (int row = random.nextInt(1, random.nextInt(8) == 0 ? 200 : 25); row > 0; row--) {
      String value = random.nextInt(oddOneIn) == 0 ? pick(random, ODD) : usual(random, type);
      boolean bare =
          value.matches("-?(0|[1-9]\\d*)(\\.\\d+)?|true|false") && random.nextInt(20) > 0;
      String written = bare ? value : '"' + value + '"';
      text.append(json ? "{\"n\":%d,\"v\":%s}".formatted(row, written) : row + delimiter + written)
          .append('\n');
    }
    return text.toString();
  }

  private static String usual(Random random, String type) {
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    Instant time =
        Instant.ofEpochSecond(
            random.nextInt(), random.nextBoolean() ? 0 : 1000L * random.nextInt(1_000_000));
    return switch (type) {
      case "string" -> "word " + (char) ('a' + random.nextInt(random.nextInt(1, 7)));
      case "boolean" -> String.valueOf(random.nextBoolean());
      case "int" -> String.valueOf((int) number);
      case "long", "decimal(18,0)" -> String.valueOf(number);
      case "date" -> time.toString().substring(0, 10);
      case "timestamp" -> time.toString().replace("Z", "");
      case "timestamptz" -> time.toString();
      case "decimal(9,2)", "float" ->
          BigDecimal.valueOf(number % 1_000_000, random.nextInt(3)).toPlainString();
      default -> BigDecimal.valueOf(number >> 12, random.nextInt(7)).toPlainString();
    };
  }

  private static String pick(Random random, List<String> options) {
    return options.get(random.nextInt(options.size()));
  }
}
