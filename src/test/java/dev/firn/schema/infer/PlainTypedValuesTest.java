package dev.firn.schema.infer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.OrcFiles;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Reads;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded values come back unchanged from Parquet and ORC, and give the same rows, profiles and
 * holds with and without the shortcut for plain values. {@link Reads} makes that comparison for
 * every file that it reads.
 */
class PlainTypedValuesTest {
  /** A column's type in the table and in each format. */
  record Case(String table, String parquet, String orc) {}

  private static final List<Case> CASES =
      List.of(
          new Case("boolean", "boolean v", "boolean"),
          new Case("int", "int32 v", "int"),
          new Case("long", "int64 v", "bigint"),
          new Case("float", "float v", "float"),
          new Case("double", "double v", "double"),
          new Case("date", "int32 v (DATE)", "date"),
          new Case("timestamp", "int64 v (TIMESTAMP(MICROS,false))", "timestamp"),
          new Case("timestamptz", "int96 v", "timestamp with local time zone"),
          new Case("decimal(9,2)", "int32 v (DECIMAL(9,2))", "decimal(9,2)"),
          new Case("decimal(18,2)", "int64 v (DECIMAL(18,2))", "decimal(18,2)"),
          new Case("decimal(20,2)", "binary v (DECIMAL(20,2))", "decimal(20,2)"),
          new Case("decimal(38,2)", "fixed_len_byte_array(16) v (DECIMAL(38,2))", "decimal(38,2)"),
          new Case("string", "binary v (STRING)", "string"),
          new Case("binary", "binary v", "binary"));
  private static final List<String> SETTINGS =
      List.of(
          "trim=false",
          "trim=true",
          "null_values=[NA, '0', '', 'true', été]",
          "timezone=Europe/Paris",
          "infer_types=false",
          "on_error=rescue",
          "on_schema_change=hold",
          "drop_columns=[v]",
          "rename={n: v}",
          "limits.record_size=1KB",
          "json_column=raw");
  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "NA",
          "0",
          " 0",
          "true",
          "a\t",
          "\u001fa",
          "\u2003a",
          "été",
          "\ud83d\ude00",
          "\ufffd",
          "2026-01-31",
          "1.5",
          "é".repeat(700));
  private static final List<String> NOT_UTF8 =
      List.of(
          "ec",
          "61c3",
          "c080",
          "eda080",
          "f4908080",
          "80",
          "6161618061616161",
          "c3a9".repeat(300) + "ff");

  static List<Case> cases() {
    return CASES;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void valuesComeBackUnchangedAndTheShortcutChangesNothing(Case type) {
    Random random = new Random(type.table.hashCode());
    for (int round = 0; round < 12; round++) {
      boolean valid = round < 10;
      List<Object> values = values(random, type, valid);
      String name = round % 2 == 0 ? "a.parquet" : "a.orc";
      byte[] file = round % 2 == 0 ? parquet(random, type, values) : orc(type, values);
      if (valid) {
        assertThat(Reads.file(name, file).assertColumns("n int", "v " + type.table).rows())
            .map(row -> comparable(row.get(1)))
            .isEqualTo(values.stream().map(PlainTypedValuesTest::comparable).toList());
      }
      String setting = pick(random, SETTINGS);
      Reads.file(name, file, setting);
      // The next types in the list include those to which this one can be promoted.
      String next = CASES.get((CASES.indexOf(type) + random.nextInt(1, 3)) % CASES.size()).table;
      for (String table : List.of(type.table, next, pick(random, CASES).table)) {
        String rule =
            random.nextInt(5) > 0 || table.equals("binary")
                ? pick(random, SETTINGS)
                : "types.v=" + table;
        Reads.bothWaysInto(
            Types.fromPrimitiveString(table), name, file, Reads.settings("drop_columns=[n]", rule));
      }
    }
  }

  private static Object comparable(Object value) {
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
  }

  /** Returns values in runs and with nulls, which may be few enough to stay in a dictionary. */
  private static List<Object> values(Random random, Case type, boolean valid) {
    List<Object> distinct =
        Stream.generate(() -> value(random, type.table, valid))
            .limit(random.nextBoolean() ? 8 : 300)
            .toList();
    List<Object> values = new ArrayList<>();
    for (int rows = random.nextInt(1, 400); values.size() < rows; ) {
      Object value = random.nextInt(6) == 0 ? null : pick(random, distinct);
      for (int run = random.nextInt(10) == 0 ? 20 : 1; run > 0; run--) {
        values.add(value);
      }
    }
    return values;
  }

  private static Object value(Random random, String type, boolean valid) {
    boolean odd = random.nextInt(4) == 0;
    long number =
        odd
            ? pick(random, List.of(0L, -1L, 1L << 53, (1L << 53) + 1, Long.MIN_VALUE))
            : random.nextLong() >> random.nextInt(Long.SIZE);
    double fraction =
        odd
            ? pick(random, List.of(-0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE))
            : number / 8.0;
    return switch (type) {
      case "boolean" -> random.nextBoolean();
      case "int" -> (int) number;
      case "long" -> number;
      case "float" -> (float) fraction;
      case "double" -> fraction;
      case "date" -> random.nextInt(-100_000, 1_000_000);
      case "timestamp", "timestamptz" -> random.nextLong(1L << 52);
      case "binary" -> BigInteger.valueOf(number).toByteArray();
      case "string" -> {
        if (odd && !valid) {
          yield HexFormat.of().parseHex(pick(random, NOT_UTF8));
        }
        yield odd ? pick(random, TEXTS) : "word " + number;
      }
      default -> decimal(random, Integer.parseInt(type.replaceAll(".*\\(|,.*", "")), odd, valid);
    };
  }

  private static BigDecimal decimal(Random random, int precision, boolean odd, boolean valid) {
    BigInteger limit = BigInteger.TEN.pow(precision);
    BigInteger atEdge = BigInteger.ONE.shiftLeft(63).add(BigInteger.valueOf(random.nextInt(-1, 2)));
    BigInteger unscaled =
        !odd
            ? new BigInteger(random.nextInt(limit.bitLength()), random)
            : random.nextBoolean()
                ? atEdge.mod(limit)
                : valid ? limit.subtract(BigInteger.ONE) : limit;
    return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), 2);
  }

  private static byte[] parquet(Random random, Case type, List<Object> values) {
    return ParquetFiles.of(
        "required int32 n; optional " + type.parquet + ";",
        writer ->
            writer
                .withWriterVersion(pick(random, List.of(WriterVersion.values())))
                .withCompressionCodec(
                    random.nextBoolean()
                        ? CompressionCodecName.SNAPPY
                        : CompressionCodecName.UNCOMPRESSED)
                .withDictionaryEncoding(random.nextInt(4) > 0)
                .withDictionaryPageSize(random.nextBoolean() ? 300 : 1 << 20)
                .withRowGroupSize(random.nextBoolean() ? 100L : 1L << 20)
                .withMinRowCountForPageSizeCheck(10)
                .withPageRowCountLimit(random.nextInt(10, 200)),
        values.size(),
        (row, i) -> append(row.append("n", i), type, values.get(i)));
  }

  private static void append(Group row, Case type, Object value) {
    if (value instanceof Boolean truth) {
      row.append("v", truth);
    } else if (value instanceof Integer number) {
      row.append("v", (int) number);
    } else if (value instanceof Long micros && type.parquet.startsWith("int96")) {
      long day = 86_400_000_000L;
      row.append("v", new NanoTime((int) (2_440_588 + micros / day), micros % day * 1000));
    } else if (value instanceof Long number) {
      row.append("v", (long) number);
    } else if (value instanceof Float number) {
      row.append("v", (float) number);
    } else if (value instanceof Double number) {
      row.append("v", (double) number);
    } else if (value instanceof BigDecimal number) {
      append(row, type, stored(number.unscaledValue(), type.parquet));
    } else if (value != null) {
      row.append("v", Binary.fromConstantByteArray(bytes(value)));
    }
  }

  private static Object stored(BigInteger unscaled, String physical) {
    if (physical.startsWith("int")) {
      return physical.startsWith("int32") ? (Object) unscaled.intValue() : unscaled.longValue();
    }
    byte[] least = unscaled.toByteArray();
    byte[] padded = new byte[physical.startsWith("fixed") ? 16 : least.length];
    Arrays.fill(padded, (byte) (least[0] >> 7));
    System.arraycopy(least, 0, padded, padded.length - least.length, least.length);
    return padded;
  }

  private static byte[] bytes(Object value) {
    return value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
  }

  private static byte[] orc(Case type, List<Object> values) {
    return OrcFiles.of(
        "n:int,v:" + type.orc,
        values.size(),
        150,
        (columns, i) -> {
          set(columns[0], i);
          set(columns[1], values.get(i));
        });
  }

  private static void set(ColumnVector column, Object value) {
    if (value == null) {
      column.noNulls = false;
      column.isNull[0] = true;
    } else if (column instanceof LongColumnVector longs) {
      longs.vector[0] =
          value instanceof Number number ? number.longValue() : (Boolean) value ? 1 : 0;
    } else if (column instanceof DoubleColumnVector doubles) {
      doubles.vector[0] = ((Number) value).doubleValue();
    } else if (column instanceof DecimalColumnVector decimals) {
      decimals.set(0, HiveDecimal.create((BigDecimal) value));
    } else if (column instanceof TimestampColumnVector times) {
      times.set(0, Timestamp.from(Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS)));
    } else {
      ((BytesColumnVector) column).setRef(0, bytes(value), 0, bytes(value).length);
    }
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
