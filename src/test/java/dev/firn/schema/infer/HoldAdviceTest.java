package dev.firn.schema.infer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.config.JobLoader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.Header;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeNames;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks that a file which is held for a value gets only suggested settings under which the whole
 * file loads with its values intact.
 */
class HoldAdviceTest {
  /**
   * A value as written, and everything that its writer may have meant. A null placeholder has no
   * meanings.
   */
  private record Cell(String text, Object... meanings) {
    boolean isPlaceholder() {
      return meanings.length == 0;
    }
  }

  private static final List<Cell> NUMBERS =
      List.of(
          number("7", "7"),
          number("007", "7"),
          number("2,5", "2.5"),
          number("0.5", "0.5"),
          number("1.250", "1.25", "1250"),
          number("99999999999999.99", "99999999999999.99"),
          number("+0.12345678901234567891", "0.12345678901234567891"),
          new Cell("$5", "$5"),
          new Cell("N/A"),
          new Cell("-"));
  private static final List<Cell> DATES =
      List.of(
          new Cell("2031-04-05", day(4, 5)),
          new Cell("04/05/2031", day(4, 5), day(5, 4)),
          new Cell("25/04/2031", day(4, 25)),
          new Cell("04.25.2031", day(4, 25)),
          new Cell("4/25/31", day(4, 25)),
          new Cell("0000-00-00"),
          new Cell("N/A"));
  private static final List<Cell> FLAGS =
      List.of(new Cell("true", true), new Cell("0", false), new Cell("2", "2"), new Cell("?"));

  private static Cell number(String text, String... meanings) {
    return new Cell(text, Stream.of(meanings).map(BigDecimal::new).toArray());
  }

  private static Integer day(int month, int day) {
    return (int) LocalDate.of(2031, month, day).toEpochDay();
  }

  /**
   * Loads settings as a user would give them: each later setting is pasted over the earlier
   * settings.
   */
  private static ReadSettings job(String... settings) {
    List<String> flags = Stream.of(settings).map("defaults={%s}"::formatted).toList();
    return new JobLoader(Path.of(""), Map.of())
        .load(new JobLoader.Arguments(null, null, null, null, List.of(), flags))
        .defaults()
        .reading();
  }

  private static List<String> suggestions(Optional<HoldReason> held) {
    return held.orElseThrow().settings().stream().map(SuggestedSetting::yaml).toList();
  }

  @Property(seed = "31", tries = 400, shrinking = ShrinkingMode.OFF)
  void everySuggestedSettingLoadsTheFileWithItsValues(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> types = List.of("long", "double", "decimal(6,2)", "date", "boolean");
    String[] columns = {"a " + types.get(random.nextInt(5)), "b " + types.get(random.nextInt(5))};
    List<Cell> a = cells(columns[0], random);
    List<Cell> b = cells(columns[1], random);
    String text =
        IntStream.range(0, a.size())
            .mapToObj(i -> a.get(i).text() + ";" + b.get(i).text() + "\n")
            .collect(joining("", "a;b\n", ""));
    // A double that is given under types may round, so that case is left out.
    String given =
        columns[0].endsWith("double") ? "" : "types: {a: '%s'}".formatted(columns[0].substring(2));
    String own =
        List.of("", "", "on_schema_change: hold", "null_values: [none]", given)
            .get(random.nextInt(5));

    List<SuggestedSetting> suggested =
        MemoryTable.of(columns)
            .load("a.csv", text, job(own))
            .map(HoldReason::settings)
            .orElse(List.of());
    for (SuggestedSetting setting : suggested) {
      MemoryTable table = MemoryTable.of(columns);
      assertThat(table.load("a.csv", text, job(own, setting.yaml())))
          .as("%s under %s", text, setting.yaml())
          .isEmpty();
      assertKept(table, "a", a, setting);
      assertKept(table, "b", b, setting);
    }
    assertThat(suggested.stream().limit(Math.max(0, suggested.size() - 1)))
        .noneMatch(setting -> setting.path().contains("null_values"));
    Statistics.label("outcome")
        .collect(suggested.isEmpty())
        .coverage(none -> none.check(false).percentage(share -> share > 40));
  }

  private static List<Cell> cells(String column, Random random) {
    List<Cell> choices =
        column.endsWith("date") ? DATES : column.endsWith("boolean") ? FLAGS : NUMBERS;
    return Stream.generate(
            () -> choices.get(random.nextBoolean() ? 0 : random.nextInt(choices.size())))
        .limit(3)
        .toList();
  }

  private static void assertKept(
      MemoryTable table, String column, List<Cell> cells, SuggestedSetting setting) {
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      Object stored = table.values(column).get(i);
      if (stored == null && setting.path().contains("on_error")) {
        assertThat((String) table.values(MetadataColumns.RESCUED).get(i)).contains(cell.text());
      } else if (stored == null) {
        assertThat(cell.isPlaceholder()).as("%s is discarded by %s", cell.text(), setting).isTrue();
      } else if (stored instanceof String) {
        assertThat(stored).isEqualTo(cell.text());
      } else {
        assertThat(cell.meanings())
            .as("%s is %s under %s", cell.text(), stored, setting)
            .anyMatch(
                meant ->
                    meant instanceof BigDecimal number
                        ? number.compareTo(new BigDecimal(stored.toString())) == 0
                        : meant.equals(stored));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      quoteCharacter = '`',
      textBlock =
          """
      long      > N/A|1|-                 > on_schema_change: widen | null_values: {v: ["N/A","-"]}
      long      > $5                      > on_schema_change: widen
      long      > N/A|$5                  > on_schema_change: widen
      long      > 007                     > on_schema_change: widen | types: {v: "long"}
      double    > +0.12345678901234567891 > on_schema_change: widen
      double    > 1e-999                  > on_schema_change: widen
      boolean   > yes|N                   > on_schema_change: widen | types: {v: "boolean"}
      date      > 04/05/2031              > date_order: dmy | date_order: mdy
      date      > 04.05.2031|04.25.2031   > date_order: mdy
      date      > 4/5/31|4/25/31          > date_format: {v: ["M/d/yy"]}
      timestamp > 2031-04-05T01:00:00Z    > timezone: UTC
      """)
  void settingsThatKeepTheValueAreSuggestedFirst(String type, String values, String settings) {
    String text = "v,t\n" + values.replace("|", ",x\n") + ",x\n";
    assertThat(suggestions(MemoryTable.of("v " + type).load("a.csv", text)))
        .containsExactly(settings.split(" \\| "));
  }

  @Test
  void oneSettingNamesTheNullPlaceholdersOfEveryColumn() {
    assertThat(
            suggestions(
                MemoryTable.of("a long", "b date").load("a.csv", "a,b\nN/A,2031-04-05\n1,?\n")))
        .containsExactly("on_schema_change: widen", "null_values: {\"a\":[\"N/A\"],\"b\":[\"?\"]}");
  }

  @Test
  void aFileThatNeedsTwoSettingsSaysSoAndSuggestsNeither() {
    HoldReason reason =
        MemoryTable.of("a date", "b long")
            .load("a.csv", "a;b\n04/05/2031;1\n;1.250\n")
            .orElseThrow();
    assertThat(reason.settings()).isEmpty();
    assertThat(reason.reason()).contains("date_order: dmy", "line 3, in column b");
  }

  @Test
  void aGivenTypeIsNotWidened() {
    Optional<HoldReason> held = MemoryTable.of("v long").load("a.csv", "v\nN/A\n", "types.v=long");
    assertThat(suggestions(held))
        .containsExactly("on_error: rescue", "null_values: {v: [\"N/A\"]}");
    assertThat(held.orElseThrow().reason()).contains("firn retype");
  }

  @Test
  void aColumnThatAnUpsertComparesIsNeitherWidenedToTextNorDiscarded() {
    String[] upsert = {"mode=upsert", "key=[id]", "order_by=n"};
    for (String text :
        List.of("id,n,v\n1,none,1\n", "id,n,v\nnone,1,1\n", "id,n,v\n1,1,$5\n1,none,1\n")) {
      assertThat(
              suggestions(
                  MemoryTable.of("id long", "n long", "v long").load("a.csv", text, upsert)))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
      9|10|unknown                                              > long      > true
      04/05/2031|05/06/2031                                     > date      > true
      4/25/31|4/26/31                                           > date      > true
      2031-04-05 01:00|2031-04-05 02:00|2031-04-05T01:00:00Z    > timestamp > true
      9|10|007                                                  > long      > true
      9|10|bad                                                  > long      > true
      0999|1000|1001                                            > string    > false
      10|11|1f                                                  > string    > false
      1|low|high                                                > string    > false
      """)
  void anOutlierDoesNotMakeANewOrderByColumnAString(String values, String type, boolean held) {
    MemoryTable table = MemoryTable.of();
    String text = "id,n\n1," + values.replace("|", "\n1,") + "\n";
    assertThat(table.load("a.csv", text, "mode=upsert", "key=[id]", "order_by=n").isPresent())
        .isEqualTo(held);
    assertThat(table.type("n")).isEqualTo(type);
  }

  @Test
  void anOrderByColumnThatOneFileDeclaresAsNumbersDoesNotBecomeAString() {
    ValueRules rules = job("mode: upsert, key: [id], order_by: n").values();
    ColumnProfile numbers = new ColumnProfile();
    numbers.declare(Types.LongType.get());
    numbers.addTyped(Types.LongType.get(), 10L);
    ColumnProfile texts = new ColumnProfile();
    texts.declare(Types.StringType.get());
    Stream.of("8", "9").forEach(text -> texts.addTyped(Types.StringType.get(), text));

    assertThat(typeOfOrder(rules, texts)).isEqualTo("string");
    assertThat(typeOfOrder(rules, numbers, texts)).isEqualTo("long");
  }

  private static String typeOfOrder(ValueRules rules, ColumnProfile... files) {
    SchemaPlanner planner =
        new SchemaPlanner(new TargetSchema(List.of(), HeaderMapping.NONE, rules));
    for (ColumnProfile values : files) {
      List<ColumnFindings> file =
          List.of(
              new ColumnFindings(
                  new Header("n", 1), "n", false, values, null, null, true, Set.of()));
      planner.learnHeaders(file);
      planner.add(file, "a.parquet");
    }
    return TypeNames.of(planner.changes().get(0).type());
  }
}
