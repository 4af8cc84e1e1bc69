package dev.firn.format.split;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.AvroFiles;
import dev.firn.testing.Packs;
import dev.firn.testing.Reads;
import dev.firn.testing.Workbooks;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;

/** Tests that every row knows its line, in every format, and also in a slice of a large file. */
class SourceLinesTest {
  private static final String LINE = "source_columns=[line]";
  private static final int SLICES = 3;

  /** A text with random line endings, which knows the line that it has reached. */
  private static final class Text {
    private final StringBuilder chars = new StringBuilder();
    private final Random random;
    private final List<String> endings;
    private long line = 1;

    Text(Random random) {
      this.random = random;
      this.endings =
          List.of(List.of("\n"), List.of("\r\n"), List.of("\n", "\r\n", "\r"))
              .get(random.nextInt(3));
    }

    void addLine(String content) {
      String ending = endings.get(random.nextInt(endings.size()));
      boolean afterReturn = content.isEmpty() && chars.charAt(chars.length() - 1) == '\r';
      chars.append(content).append(afterReturn ? "\r\n" : ending);
      line++;
    }
  }

  @Property(seed = "5", tries = 10, shrinking = ShrinkingMode.OFF)
  void aRowHasTheSameTrueLineInASliceAsInTheWholeFile(@ForAll long seed) {
    Random random = new Random(seed);
    boolean json = random.nextInt(3) == 0;
    Text text = new Text(random);
    text.chars.append(random.nextBoolean() ? "\ufeff" : "");
    if (!json) {
      if (random.nextBoolean()) {
        text.addLine("Monthly report");
        text.addLine("");
      }
      text.addLine("line,note,filler");
    }
    while (text.chars.length() <= SLICES * FilePrefix.MAX_SIZE) {
      String filler = "é" + "x".repeat(random.nextInt(1000));
      text.chars.append(json ? "{\"line\":" + text.line + "," : text.line + ",\"a");
      for (int breaks = random.nextInt(3); breaks > 0; breaks--) {
        text.addLine("");
      }
      text.addLine(json ? " \"filler\":\"" + filler + "\"}" : "b\"," + filler);
      if (random.nextInt(5) == 0) {
        text.addLine(json || random.nextBoolean() ? "" : "# a comment");
      }
    }
    byte[] bytes = text.chars.toString().getBytes(UTF_8);
    ReadSettings settings = Reads.settings(LINE, "csv.comment=#");
    String name = json ? "a.jsonl" : "a.csv";

    List<List<Object>> sliced = Reads.inSlices(SLICES, name, bytes, settings).orElseThrow().rows();
    assertThat(sliced).isNotEmpty().allMatch(row -> row.get(0).equals(row.get(row.size() - 1)));
    assertThat(sliced.equals(Reads.file(name, bytes, settings).rows())).isTrue();
  }

  private static SliceReport readFirstSlice(FileOpener source, int size, SliceLines lines) {
    ReadSettings settings = Reads.settings(LINE);
    SliceReader slice =
        SliceReader.open(
            source,
            new FileSlice(new SourceFile("mem:/a.csv", "1", size, Instant.EPOCH), 0, 2, lines),
            settings,
            new TargetSchema(List.of(), HeaderMapping.NONE, settings.values()),
            rows -> {},
            Long.MAX_VALUE);
    try (FileRowReader rows = slice.rows()) {
      assertThat(rows.next()).isNull();
      return slice.toSliceReport(rows.report());
    }
  }

  @Test
  void aSliceWhoseLinesWereMiscountedIsRejected() {
    byte[] bytes = ("id,v\n" + ("1," + "x".repeat(999) + "\n").repeat(1600)).getBytes(UTF_8);
    FileOpener source = new Reads.Bytes(bytes);
    long lines = readFirstSlice(source, bytes.length, null).lines();
    assertThat(readFirstSlice(source, bytes.length, new SliceLines(0, lines)).report())
        .isInstanceOf(FileReport.Read.class);
    assertThat(readFirstSlice(source, bytes.length, new SliceLines(0, lines + 1)))
        .isEqualTo(SliceReport.UNREAD);
  }

  @Test
  void aSliceOfAFileThatHasChangedSaysSo() {
    FileOpener changed =
        new FileOpener() {
          @Override
          public InputStream read(SourceFile file, long offset) {
            throw new FileChangedException(file);
          }

          @Override
          public String relativePath(SourceFile file) {
            return "a.csv";
          }
        };
    assertThat(readFirstSlice(changed, 1 << 22, null).report())
        .isInstanceOf(FileReport.Changed.class);
  }

  private static void assertLines(String name, Object content, String lines, String... settings) {
    Reads.Result result = Reads.file(name, Packs.bytes(content), ArrayUtils.add(settings, LINE));
    assertThat(result.holdReason()).isNull();
    List<String> found = new ArrayList<>();
    result.rows().forEach(row -> found.add(row.get(row.size() - 1).toString()));
    assertThat(String.join(" ", found)).as(name).isEqualTo(lines);
  }

  @Test
  void everyFormatGivesALineOrARowNumber() {
    assertLines("a.csv", "\ufeffid,v\r\n1,a\r\n\r\n2,b\r\n".getBytes(UTF_16LE), "2 4");
    assertLines("a.csv", "sep=;\nid;v\n1;a\nid;v\n2;b\n", "3 5");
    assertLines(
        "a.csv", "x\n\nid,v\n1,a\n\n2,b\n\nend\n", "4 6", "csv.skip_rows=2", "csv.skip_footer=1");
    assertLines("a.csv", "id,v\n1,a\\\nb\n2,c\n", "2 4", "csv.escape=\\");
    assertLines("a.csv", "id,v\n1,a\n2,b,c\n3,d\n", "2 3 4", "on_error=rescue", "max_rescued=100%");
    assertLines("a.json", "[\n {\"id\":\n1},\n\n {\"id\": 2}, {\"id\": 3}]", "2 5 5");
    assertLines(
        "a.json",
        "{\"d\":\n{\"x\":\n{\"a\":1},\n\"y\":{\"a\":2}}}",
        "3 4",
        "json.records_path=d.*");
    assertLines(
        "a.jsonl", "{\"a\":1}\n\n{oops\n{\"a\":2}", "1 3 4", "on_error=rescue", "max_rescued=100%");
    assertLines(
        "a.xml",
        "<?xml version='1.0'?>\r\n<r>\n<!--\n--><o\n id='1'>\n</o>\n\n<o id='2'/></r>",
        "4 8");
    assertLines(
        "a.txt", "1 a\n\n2 b\n", "1 3", "format=fixed_width", "fixed_width.widths={id: 2, v: 1}");
    assertLines("a.log", "#Fields: a b\n\n1 2\n#Date: x\n3 4\n", "3 5", "log.fields=[a, b]");
    assertLines(
        "a.avro",
        AvroFiles.of("null", "{\"name\":\"a\",\"type\":\"int\"}", "{\"a\":7}", "{\"a\":8}"),
        "1 2");
    assertLines(
        "a.xlsx",
        Workbooks.of(
            Workbooks.row("id", "v"), Workbooks.row(1, "a"), "<row/>", Workbooks.row(2, "b")),
        "2 4");
    String change =
        "{\"before\":null,\"after\":{\"id\":1},\"op\":\"c\",\"source\":{\"connector\":\"postgresql\",\"lsn\":1},\"ts_ms\":1}\n";
    assertLines("a.jsonl", change + "\n" + change, "1 3", "json.envelope=debezium");
  }

  @Test
  void eachEntryOfAnArchiveCountsItsOwnLines() {
    Reads.file(
            "a.tar",
            Packs.tar("x/a.csv", "id,v\n1,a\n", "b.zip", Packs.zip("c.csv", "id,v\n\n2,b\n")),
            "source_columns=[line, entry]")
        .assertRows("1|a|2|x/a.csv", "2|b|3|b.zip/c.csv");
  }
}
