package dev.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.schema.MetadataColumns;
import dev.firn.testing.AvroFiles;
import dev.firn.testing.Json;
import dev.firn.testing.OrcFiles;
import dev.firn.testing.Packs;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Workbooks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Loads seeded rows in every format, damages the rows of most files in one random way each, and
 * expects verify --values to name exactly those files, each with its line and column.
 */
class VerifyValuesPropertyIT extends LocalRun {
  private static final List<String> COLUMNS = List.of("n", "left_word", "right_word", "amount");
  private static final int ROWS = 6;

  private record Item(long n, String left, String right, double amount) {
    List<Object> values() {
      return List.of(n, left, right, amount);
    }
  }

  /** A format, with the line of the first row. Each further row is on the next line. */
  private record Kind(String extension, int firstLine, Function<List<Item>, byte[]> writer) {}

  private enum Damage {
    NONE,
    CHANGE,
    EMPTY,
    SWAP_IN_COLUMN,
    SWAP_IN_ROW,
    DROP,
    DOUBLE
  }

  /** The changes to a table's rows, as SQL, and what verify must then say. */
  private static final class Plan {
    final Map<String, StringBuilder> cases = new HashMap<>();
    final StringBuilder copies = new StringBuilder("case when false then 1");
    final Map<String, String> places = new TreeMap<>();

    void set(String file, Item row, int column, Object value) {
      cases
          .computeIfAbsent(COLUMNS.get(column), unused -> new StringBuilder())
          .append(
              " when %s then %s"
                  .formatted(is(file, row), value instanceof String ? "'" + value + "'" : value));
    }

    void repeat(String file, Item row, int times) {
      copies.append(" when %s then %d".formatted(is(file, row), times));
    }

    private static String is(String file, Item row) {
      return "endswith(_source_file, '/%s') and n = %d".formatted(file, row.n());
    }

    String sql() {
      String columns =
          COLUMNS.stream()
              .map(
                  name ->
                      cases.containsKey(name)
                          ? "case%s else %s end".formatted(cases.get(name), name)
                          : name)
              .collect(joining(", "));
      String metadata = String.join(", ", MetadataColumns.NAMES);
      return "insert overwrite s (%s, %s) select %s, %2$s from s lateral view explode(array_repeat(0, %s else 1 end)) copies"
          .formatted(String.join(", ", COLUMNS), metadata, columns, copies);
    }
  }

  private static List<Kind> kinds() {
    Function<List<Item>, byte[]> csv =
        rows -> text(rows, "n,left_word,right_word,amount\n", "%d,%s,%s,%s", "\n", "\n");
    String object = "{\"n\": %d, \"left_word\": \"%s\", \"right_word\": \"%s\", \"amount\": %s}";
    return List.of(
        new Kind("csv", 2, csv),
        new Kind("csv.gz", 2, rows -> Packs.compress("gz", csv.apply(rows))),
        new Kind("zip", 2, rows -> Packs.zip("inner.csv", csv.apply(rows))),
        new Kind("jsonl", 1, rows -> text(rows, "", object, "\n", "\n")),
        new Kind("json", 2, rows -> text(rows, "[\n", object, ",\n", "]")),
        new Kind(
            "xml",
            2,
            rows ->
                text(
                    rows,
                    "<all>\n",
                    "<row><n>%d</n><left_word>%s</left_word><right_word>%s</right_word><amount>%s</amount></row>",
                    "\n",
                    "</all>")),
        new Kind("xlsx", 2, VerifyValuesPropertyIT::workbook),
        new Kind("parquet", 1, VerifyValuesPropertyIT::parquet),
        new Kind("orc", 1, VerifyValuesPropertyIT::orc),
        new Kind(
            "avro",
            1,
            rows ->
                AvroFiles.of(
                    "null",
                    "{'name': 'n', 'type': 'long'}, {'name': 'left_word', 'type': 'string'}, {'name': 'right_word', 'type': 'string'}, {'name': 'amount', 'type': 'double'}",
                    rows.stream()
                        .map(row -> object.formatted(row.values().toArray()))
                        .toArray(String[]::new))));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void everyDamagedFileIsNamedAndNoOther(long seed) {
    Random random = new Random(seed);
    Plan plan = new Plan();
    for (Kind kind : kinds()) {
      for (Damage damage : Damage.values()) {
        String file = damage + "." + kind.extension();
        List<Item> rows =
            IntStream.range(0, ROWS)
                .mapToObj(
                    i ->
                        new Item(
                            i + 1,
                            "left " + random.nextLong(),
                            "right " + random.nextLong(),
                            i * 1000 + random.nextInt(999) + 0.25))
                .toList();
        write("s/" + file, kind.writer().apply(rows));
        damage(plan, damage, file, kind, rows, random);
      }
    }
    sync(0, "max_batch_files=40");
    assertThat(firn("verify", "--values", "--json").expect(0).stream("s"))
        .containsEntry("files", kinds().size() * Damage.values().length)
        .containsEntry("files_not_compared", 0);

    firn("query", plan.sql()).expect(0);

    Map<String, String> named = new TreeMap<>();
    Json.objects(firn("verify", "--values", "--json").expect(3).stream("s").get("differences"))
        .forEach(
            found ->
                named.put(
                    StringUtils.substringAfterLast((String) found.get("file"), "/"),
                    found.get("line") + " " + found.get("column")));
    assertThat(named).isEqualTo(plan.places);
  }

  private static void damage(
      Plan plan, Damage damage, String file, Kind kind, List<Item> rows, Random random) {
    int at = random.nextInt(ROWS);
    Item row = rows.get(at);
    int column = random.nextInt(COLUMNS.size());
    switch (damage) {
      case CHANGE ->
          plan.set(
              file,
              row,
              column,
              new Item(-1, row.left() + " ", "", Math.nextUp(row.amount())).values().get(column));
      case EMPTY -> plan.set(file, row, column, null);
      case SWAP_IN_COLUMN -> {
        int other = (at + 1 + random.nextInt(ROWS - 1)) % ROWS;
        plan.set(file, row, column, rows.get(other).values().get(column));
        plan.set(file, rows.get(other), column, row.values().get(column));
        at = Math.min(at, other);
      }
      case SWAP_IN_ROW -> {
        plan.set(file, row, 1, row.right());
        plan.set(file, row, 2, row.left());
        column = 1;
      }
      case DROP -> plan.repeat(file, row, 0);
      case DOUBLE -> plan.repeat(file, row, 2);
      default -> {
        return;
      }
    }
    boolean wholeRow = damage == Damage.DROP || damage == Damage.DOUBLE;
    plan.places.put(file, kind.firstLine() + at + " " + (wholeRow ? null : COLUMNS.get(column)));
  }

  private static byte[] text(
      List<Item> rows, String start, String row, String separator, String end) {
    return rows.stream()
        .map(item -> row.formatted(item.values().toArray()))
        .collect(joining(separator, start, end))
        .getBytes(UTF_8);
  }

  private static byte[] workbook(List<Item> rows) {
    return Workbooks.of(
        Stream.concat(Stream.of(COLUMNS), rows.stream().map(Item::values))
            .map(cells -> Workbooks.row(cells.toArray()))
            .toArray(String[]::new));
  }

  private static byte[] parquet(List<Item> rows) {
    return ParquetFiles.of(
        "required int64 n; required binary left_word (STRING); required binary right_word (STRING); required double amount;",
        ROWS,
        (group, i) ->
            group
                .append("n", rows.get(i).n())
                .append("left_word", rows.get(i).left())
                .append("right_word", rows.get(i).right())
                .append("amount", rows.get(i).amount()));
  }

  private static byte[] orc(List<Item> rows) {
    return OrcFiles.of(
        "n:bigint,left_word:string,right_word:string,amount:double",
        ROWS,
        ROWS / 2,
        (columns, i) -> {
          ((LongColumnVector) columns[0]).vector[0] = rows.get(i).n();
          ((BytesColumnVector) columns[1]).setVal(0, rows.get(i).left().getBytes(UTF_8));
          ((BytesColumnVector) columns[2]).setVal(0, rows.get(i).right().getBytes(UTF_8));
          ((DoubleColumnVector) columns[3]).vector[0] = rows.get(i).amount();
        });
  }
}
