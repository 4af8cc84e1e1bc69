package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Packs;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests {@code source_columns} in whole syncs. */
class SourceColumnsIT extends LocalRun {
  private static final String BOTH = "source_columns=[line, entry]";

  @Test
  void aFileThatIsReadInSlicesHasTrueLines() {
    String filler = "x".repeat(2000);
    write(
        "s/a.csv",
        IntStream.range(0, 26_000)
            .mapToObj(i -> 2 + 2 * i + ",\"a\r\n" + filler + "\"\r\n")
            .collect(joining("", "line,note\r\n", "")));
    sync(0, BOTH, "single_pass_from=1MB");
    assertThat(query("select count(*) from s where line = _source_line")).containsExactly("26000");
  }

  @Test
  void theColumnsCanBeAddedToATableAndLeftBehind() {
    write("s/a.csv", "id,v\n1,a\n");
    sync(0);
    write("s/b.zip", Packs.zip("in.csv", "id,v\n2,b\n"));
    sync(0, "source_columns=[line]");
    write("s/c.csv", "id,v,w\n3,c,x\n");
    assertThat(sync(0).toString()).doesNotContain("_source_line");
    assertThat(query("select id, _source_line from s order by id"))
        .containsExactly("1|null", "2|2", "3|null");

    write("s/d.csv", "id\n4\n");
    assertThat(sync(2, "where=_source_line > 1").toString()).contains("set source_columns");
  }

  @Test
  void aFilesOwnColumnIsNeverMixedWithTheLines() {
    write("s/a.csv", "id,_source_line\n1,77\n");
    sync(0);
    write("s/b.csv", "id,_source_line\n2,78\n");
    assertThat(sync(2, BOTH).toString()).contains("with values from files");
    query("alter table s rename column _source_line to own");
    sync(0, BOTH, "rename._source_line=own");
    assertThat(query("select own, _source_line from s order by 1"))
        .containsExactly("77|null", "78|2");
  }

  @Test
  void expressionsAndOrderByCanUseTheColumns() {
    String[] settings = {
      BOTH,
      "mode=upsert",
      "key=id",
      "order_by=[_source_line]",
      "columns=[id, v, place]",
      "where=_source_line > 2",
      "computed.place=concat_ws(':', _source_entry, _source_line)"
    };
    write("s/a.zip", Packs.zip("in.csv", "id,v\n0,a\n1,b\n2,c\n1,d\n"));
    sync(0, settings);
    write("s/b.csv", "id,v\n0,e\n1,f\n\n2,g\n");
    sync(0, settings);
    assertThat(query("select id, v, place from s order by id"))
        .containsExactly("1|d|in.csv:5", "2|g|5");
  }

  @Test
  void sparksReaderGivesOnlyTrueLines() {
    write("s/a.txt", "a\n\nb\n");
    assertThat(
            firn("sync", "--set", "defaults={reader: spark, format: csv, source_columns: [line]}")
                .expect(2)
                .toString())
        .contains("does not say on which line");
    sync(0, BOTH, "reader=spark", "format=text");
    assertThat(query("select _source_line from s where value = 'b'")).containsExactly("3");
  }
}
