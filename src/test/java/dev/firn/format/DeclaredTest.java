package dev.firn.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.format.split.FileSlice;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.DeclaredType;
import dev.firn.schema.value.TypeNames;
import dev.firn.source.spi.Declared;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Reads;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;

/** Tests how a file is read when its manifest declares a count, a checksum or types. */
class DeclaredTest {
  private static final byte[] TWO_ROWS = "{\"a\":1}\n{\"a\":2}\n".getBytes(UTF_8);

  /** Returns the declaration of columns that are each given as "name type". */
  private static Declared types(String... columns) {
    return new Declared(
        null,
        null,
        List.of(),
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Declared.Column(parts[0], type(parts[1])))
            .toList());
  }

  private static DeclaredType type(String name) {
    return switch (name) {
      case "exact" -> new DeclaredType.ExactNumber();
      case "url" -> new DeclaredType.UrlEncoded();
      default -> new DeclaredType.Plain(TypeNames.parse(name).orElseThrow());
    };
  }

  private static Reads.Result csv(String text, Declared declared, String... settings) {
    return Reads.declared("a.csv", text.getBytes(UTF_8), declared, settings);
  }

  @Test
  void holdsAFileWithAnotherCountOrChecksum() {
    Reads.declared("a.json", TWO_ROWS, new Declared(2L, DigestUtils.md5Hex(TWO_ROWS), List.of()))
        .assertRows("1", "2");
    Reads.declared("a.json", TWO_ROWS, new Declared(3L, null, List.of()))
        .assertHeld(null, "has 2 records, but its manifest counts 3");
    Reads.declared("a.json", new byte[0], new Declared(1L, null, List.of()))
        .assertHeld(null, "has 0 records");
    Reads.declared("a.json", TWO_ROWS, new Declared(2L, DigestUtils.md5Hex("other"), List.of()))
        .assertHeld(null, "MD5 is " + DigestUtils.md5Hex(TWO_ROWS));
  }

  @Test
  void downloadsAFileOnceToCheckIt() {
    AtomicInteger downloads = new AtomicInteger();
    FileOpener counting =
        new FileOpener() {
          @Override
          public InputStream read(SourceFile file, long offset) {
            downloads.incrementAndGet();
            return new Reads.Bytes(TWO_ROWS).read(file, offset);
          }

          @Override
          public String relativePath(SourceFile file) {
            return file.name();
          }
        };
    SourceFile file =
        new SourceFile("mem:/a.json", "not a checksum", TWO_ROWS.length, Instant.EPOCH)
            .declaring(new Declared(null, DigestUtils.md5Hex(TWO_ROWS), List.of()));

    TargetSchema noTable =
        new TargetSchema(List.of(), HeaderMapping.NONE, Reads.settings().values());
    try (FileRowReader reader = new FileRowReader(counting, file, Reads.settings(), noTable)) {
      assertThat(reader.trialRead(Long.MAX_VALUE)).isInstanceOf(FileReport.Read.class);
    }
    assertThat(downloads).hasValue(1);
    assertThat(FileSlice.maySplit(file, Reads.settings())).isFalse();
  }

  @Test
  void convertsTextToTheDeclaredTypes() {
    Declared declared =
        types("code string", "total decimal(10,2)", "paid boolean", "ratio float", "none date");

    csv("Code,total,paid,ratio,none\n12,1.5,t,1.10000002,\n13,,f,,\"\"\n", declared)
        .assertColumns(
            "code string", "total decimal(10,2)", "paid boolean", "ratio float", "none date")
        .assertRows("12|1.50|true|1.1|null", "13|null|false|null|null");
    Reads.declared("a.json", "{\"code\":12,\"total\":3}".getBytes(UTF_8), declared)
        .assertColumns("code string", "total decimal(10,2)")
        .assertRows("12|3.00");
  }

  @Test
  void letsTheJobsSettingsWin() {
    Declared declared = types("a decimal(10,2)", "b int");

    csv("a,b\n1.5,NA\n2,7\n", declared, "types.a=string", "null_values=[NA]", "rename.b=c")
        .assertColumns("a string", "c int")
        .assertRows("1.5|null", "2|7");
    csv("a,b\n1.5,7\n", declared, "infer_types=false").assertColumns("a string", "b string");
  }

  @Test
  void holdsAValueThatIsNotOfTheDeclaredType() {
    csv("a,b\n1,infinity\n", types("b timestamptz"))
        .assertHeld(2, "infinity", "declares as timestamptz", "null_values");
    csv("a,b\n1,2031-05-01 10:00:00\n", types("b timestamptz")).assertHeld(2, "Set timezone");
    csv("a,b\n1,1.005\n", types("b decimal(10,2)")).assertHeld(2, "1.005");
    csv("a,b\n1,0.1234567890123456789012\n", types("b double")).assertHeld(2, "declares as double");
  }

  @Test
  void convertsOnlyTheStringsOfAParquetFile() {
    byte[] file =
        ParquetFiles.of(
            "optional int64 id; optional binary total (STRING); optional binary at (STRING);",
            1,
            (row, number) ->
                row.append("id", 7L)
                    .append("total", "10.50")
                    .append("at", "1970-01-01 01:00:01+01"));

    Reads.declared("a.parquet", file, types("id int", "total exact", "at timestamptz"))
        .assertColumns("id long", "total decimal(38,2)", "at timestamptz")
        .assertRows("7|10.50|1000000");
  }

  @Test
  void returnsSeededNumbersAndKeysUnchanged() {
    Random random = new Random(15);
    StringBuilder text = new StringBuilder("n,key\n");
    List<List<Object>> expected = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      BigDecimal number = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), i % 19);
      StringBuilder key = new StringBuilder("k");
      random.ints(6, 1, 0x250).forEach(key::appendCodePoint);
      text.append(number).append(',').append(URLEncoder.encode(key.toString(), UTF_8)).append('\n');
      expected.add(List.of(number.setScale(18), key.toString()));
    }

    assertThat(csv(text.toString(), types("n exact", "key url"), "types.key=string").rows())
        .isEqualTo(expected);
  }

  @Test
  void holdsAKeyThatCannotBeDecoded() {
    csv("a,key\n1,50%\n", types("key url")).assertHeld(2, "not URL-encoded");
    csv("a,key\n1,%E9\n", types("key url")).assertHeld(2, "not URL-encoded");
  }
}
