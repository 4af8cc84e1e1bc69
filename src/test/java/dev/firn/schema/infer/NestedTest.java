package dev.firn.schema.infer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.ColumnLimits;
import dev.firn.schema.value.TypeNames;
import dev.firn.schema.value.TypedToText;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.AvroFiles;
import dev.firn.testing.Reads;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Objects and arrays as structs, lists and maps. The JSON here has ' in place of ". */
class NestedTest {
  private static final String STRUCT = "json.nested=struct";

  /** Returns a file with a line for each of the values of v, which semicolons separate. */
  private static String file(String values) {
    return Stream.of(values.replace('\'', '"').split(";"))
        .map(value -> "{\"id\":1,\"v\":" + value + "}\n")
        .collect(joining());
  }

  private static MemoryTable load(String files, String... settings) {
    MemoryTable table = new MemoryTable();
    for (String values : files.split(" then ", -1)) {
      assertThat(table.load("a.jsonl", file(values), settings)).isEmpty();
    }
    return table;
  }

  private static String stored(MemoryTable table) {
    return String.join(";", table.json("v")).replace('"', '\'');
  }

  private static List<String> advice(HoldReason reason) {
    return reason.settings().stream().map(SuggestedSetting::yaml).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          [{'sku':'007','n':2},null];[] | list<struct<sku: string, n: long>> | [{'sku':'007','n':2},null];[]
          [[1],[],[2.5,null]] | list<list<double>> | [[1.0],[],[2.5,null]]
          {'a':99999999999999.99,'b':18446744073709551616} | struct<a: decimal(38,2), b: decimal(38,0)> | {'a':99999999999999.99,'b':18446744073709551616}
          {'d':'2026-03-02','e':'02/03/2026'} | struct<d: date, e: string> | {'d':'2026-03-02','e':'02/03/2026'}
          [1.50,'a',{'b':2}] | list<string> | ['1.50','a','{\\'b\\':2}']
          {'a':1};5 | string | '{\\'a\\':1}';'5'
          {'a':1};[1] | string | '{\\'a\\':1}';'[1]'
          {'a':1,'a':2} | string | '{\\'a\\':1,\\'a\\':2}'
          {'a':null,'b':1};{} | struct<b: long> | {'b':1};{'b':null}
          {'a':null,'b':1} then {'a':true} | struct<b: long, a: boolean> | {'b':1,'a':null};{'b':null,'a':true}
          [];[null] then [{'a':1}] | list<struct<a: long>> | [];[null];[{'a':1}]
          {};{'a':null} then {'a':[]} then {'a':[1]} | struct<a: list<long>> | {'a':null};{'a':null};{'a':[]};{'a':[1]}
          {'a':1,'d':'2026-03-02'} then {'a':2.5,'d':'2026-03-02T09:00:00','e':1} | struct<a: double, d: timestamp, e: long> | {'a':1.0,'d':'2026-03-02T00:00:00','e':null};{'a':2.5,'d':'2026-03-02T09:00:00','e':1}
          [9007199254740993] then [0.5] | list<decimal(38,1)> | [9007199254740993.0];[0.5]
          [1e10] then [99999999999999.99] | list<decimal(38,2)> | [10000000000.00];[99999999999999.99]
          {'City':'a'};{'city':'b'} then {'CITY':'c'} | struct<City: string> | {'City':'a'};{'City':'b'};{'City':'c'}
          {'e':1} then {'E':'x','e':2};{'E':'y'} | struct<e: long, E__2: string> | {'e':1,'E__2':null};{'e':2,'E__2':'x'};{'e':null,'E__2':'y'}
          {'':1,'a b':2,'a':{'b':3},'a.b':4} | struct<__2: long, `a b`: long, a: struct<b: long>, a.b__2: long> | {'__2':1,'a b':2,'a':{'b':3},'a.b__2':4}
          """)
  void typesAndEvolvesFieldsAsColumns(String files, String type, String values) {
    MemoryTable table = load(files, STRUCT);

    assertThat(table.type("v")).isEqualTo(type);
    assertThat(stored(table)).isEqualTo(values);
    // This also compares the shortcuts and the shadows with the rules.
    assertThat(Reads.file("a.jsonl", file(files.replace(" then ", ";")), STRUCT).holdReason())
        .isNull();
  }

  @Test
  void namesThePathOfAMisfitAndSuggestsSettingsThatWork() {
    String bad = file("[{'price':1}];[{'price':'N/A','n':3}]");
    HoldReason reason = load("[{'price':2}]", STRUCT).load("b.jsonl", bad, STRUCT).orElseThrow();

    assertThat(reason.line()).isEqualTo(2);
    assertThat(reason.reason()).startsWith("\"N/A\" does not fit field v[].price (long).");
    assertThat(advice(reason))
        .containsExactly("on_schema_change: widen", "null_values: {v: [\"N/A\"]}");
    MemoryTable widened =
        load("[{'price':2}] then [{'price':'N/A'}]", STRUCT, "on_schema_change=widen");
    assertThat(stored(widened)).isEqualTo("[{'price':'2'}];[{'price':'N/A'}]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          5 | evolve | "5" does not fit column v
          {'a':[1]} | evolve | does not fit field v.a (struct<b: long>)
          {'a':{'b':{}}} | evolve | "{}" does not fit field v.a.b (long)
          {'a':{'b':1,'b':2}} | evolve | An object in v.a has a key twice
          {'a':{'b':2.5}} | hold | on_schema_change: evolve
          {'a':{'c':1}} | hold | in the new field v.a.c, and on_schema_change is hold
          """)
  void holdsWhatTheTableCannotStore(String value, String policy, String words) {
    MemoryTable table = load("{'a':{'b':1}}", STRUCT);

    assertThat(
            table
                .load("b.jsonl", file(value), STRUCT, "on_schema_change=" + policy)
                .orElseThrow()
                .reason())
        .contains(words);
    assertThat(table.type("v")).isEqualTo("struct<a: struct<b: long>>");
  }

  @Test
  void rescuesTheWholeValueAndKeepsThePartsThatFit() {
    MemoryTable table = load("{'a':1,'b':1} then {'a':'x','b':2}", STRUCT, "on_error=rescue");

    assertThat(stored(table)).isEqualTo("{'a':1,'b':1};{'a':null,'b':2}");
    assertThat(table.values("_rescued")).containsExactly(null, "{\"v\":{\"a\":\"x\",\"b\":2}}");
  }

  @Test
  void aMisfitInAnEmptyObjectDoesNotKeepOtherFieldsFromWidening() {
    MemoryTable table = load("{'a':1,'m':{}} then {'a':2.5,'m':[1]}", STRUCT, "on_error=rescue");

    assertThat(stored(table)).isEqualTo("{'a':1.0,'m':{}};{'a':2.5,'m':null}");
  }

  @Test
  void anExistingColumnKeepsItsFormWhenTheSettingChanges() {
    MemoryTable text = load("{'a':1}");
    MemoryTable struct = load("{'a':1}", STRUCT);

    assertThat(text.load("b.jsonl", file("{'a':2.50}"), STRUCT)).isEmpty();
    assertThat(struct.load("b.jsonl", file("{'b':2}"))).isEmpty();

    assertThat(text.values("v")).containsExactly("{\"a\":1}", "{\"a\":2.50}");
    assertThat(stored(struct)).isEqualTo("{'a':1,'b':null};{'a':null,'b':2}");
  }

  @Test
  void flattensObjectsAndMakesListsOfArrays() {
    Reads.file("a.jsonl", file("{'a':{'b':1},'c':[{'d':2}]}"), STRUCT, "json.flatten=true")
        .assertColumns("id long", "v_a_b long", "v_c list<struct<d: long>>");
  }

  @Test
  void advisesAMapForKeysThatAreIds() {
    String ids =
        rows(150, i -> "{'n':{'u%d':{'score':%s}}}".formatted(1000 + i, i == 149 ? "0.5" : "1"));
    String type = "struct<n: map<string, struct<score: double>>>";

    HoldReason reason = Reads.file("a.jsonl", ids, STRUCT).holdReason();

    assertThat(reason.reason()).contains("The objects in v.n", "look like ids");
    assertThat(advice(reason)).containsExactly("types: {v: \"%s\"}".formatted(type));
    assertThat(Reads.file("a.jsonl", ids, "types.v=" + type).rows()).hasSize(150);
    assertThat(Reads.file("a.jsonl", ids, STRUCT, "limits.columns=3000").rows()).hasSize(150);
    Reads.file("a.jsonl", ids, STRUCT, "limits.columns=20").assertHeld(1, "the limit of 20", type);
  }

  @Test
  void loadsAWideObjectWithOrdinaryKeys() {
    String wide =
        IntStream.range(0, 300).mapToObj("'col%d':1"::formatted).collect(joining(",", "{", "}"));

    assertThat(Reads.file("a.jsonl", file(wide), STRUCT).rows()).hasSize(1);
  }

  @Test
  void keepsVeryDeepValuesAsText() {
    String deep = "[".repeat(150) + "]".repeat(150);

    assertThat(load(deep, STRUCT).type("v"))
        .isEqualTo("list<".repeat(32) + "string" + ">".repeat(32));
    Reads.file("a.jsonl", file(deep), STRUCT, "limits.nesting=20").assertHeld(1, "limits.nesting");
  }

  @Test
  void boundsTheMemoryOfOneValue() {
    String many = "[" + "1,".repeat(300) + "1]";
    String sparse =
        IntStream.range(0, 40).mapToObj("{'f%d':1}"::formatted).collect(joining(",", "[", "]"));

    for (String value : List.of(many, sparse)) {
      Reads.file("a.jsonl", file(value), STRUCT, "limits.record_size=4KB")
          .assertHeld(1, "more parts than limits.record_size");
    }
  }

  @Test
  void holdsFilesThatTogetherPassTheCatalogsLimit() {
    ReadSettings settings = Reads.settings(STRUCT);
    CatalogTypeCheck check =
        new CatalogTypeCheck(
            new TargetSchema(List.of(), HeaderMapping.NONE, settings.values()),
            ColumnLimits.SNOWFLAKE);

    List<Optional<HoldReason>> reasons =
        Stream.of("a", "b")
            .map(
                prefix -> {
                  byte[] bytes =
                      file(IntStream.range(0, 600)
                              .mapToObj(i -> "'%s%d':1".formatted(prefix, i))
                              .collect(joining(",", "{", "}")))
                          .getBytes(UTF_8);
                  FileReport report =
                      Reads.infer(
                          new Reads.Bytes(bytes),
                          new SourceFile("mem:/a.jsonl", "1", bytes.length, Instant.EPOCH),
                          settings);
                  return check.admit(((FileReport.Read) report).findings());
                })
            .toList();

    assertThat(reasons.get(0)).isEmpty();
    assertThat(reasons.get(1).orElseThrow().reason())
        .contains("the catalog's limit of 1,000", "map<string, long>");
  }

  @Test
  void slicesGiveTheSameTable() {
    String text = rows(3000, i -> i == 2990 ? "{'a':0.5,'b':[true]}" : "{'a':1}");

    Reads.inSlices(3, "a.jsonl", text.getBytes(UTF_8), Reads.settings(STRUCT))
        .orElseThrow()
        .assertColumns("id long", "v struct<a: double, b: list<boolean>>");
  }

  private static String rows(int count, IntFunction<String> value) {
    return file(IntStream.range(0, count).mapToObj(value).collect(joining(";")));
  }

  @Test
  void keepsWhatAnEnvelopeKnowsOfNestedValues() {
    Reads.file(
            "a.json",
            "{'Item':{'v':{'M':{'n':{'N':'0.10000000000000001'},'z':{'S':'007'},'t':{'NS':['1','2']}}}}}"
                .replace('\'', '"'),
            STRUCT,
            "json.envelope=dynamodb")
        .assertColumns("v struct<n: decimal(38,17), z: string, t: list<long>>")
        .assertRows("{0.10000000000000001, 007, [1, 2]}");
  }

  @Test
  void readsDeclaredTypesFromJsonCsvAndXml() {
    String type = "types.v=struct<n: int, tags: array<string>, by: map<int, decimal(5,2)>>";
    String json = "{'N':'007','tags':['a'],'by':{'1':2.5,'2':null},'other':null}";
    String row = "{7, [a], [1, 2]->[2.50, null]}";

    Reads.file("a.jsonl", file(json), type).assertRows("1|" + row);
    Reads.file("a.csv", "id,v\n1,\"%s\"\n2,\n".formatted(json.replace("'", "\"\"")), type)
        .assertRows("1|" + row, "2|null");
    Reads.file(
            "a.xml",
            "<r><o><v><i k='1'>a</i></v></o><o><v><i>b</i><i k='2'>c</i></v></o></r>",
            "xml.row_tag=o",
            "types.v=struct<i: list<struct<_k: long, _value: string>>>")
        .assertRows("{[{1, a}]}", "{[{null, b}, {2, c}]}");
    Reads.file("a.csv", "id,v\n1,{n: 1}\n", type).assertHeld(2, "does not fit column v");
    Reads.file("a.jsonl", file("{'by':{'1':1,'01':2}}"), type)
        .assertHeld(1, "occurs twice in v.by");
  }

  @Test
  void readsDeclaredTypesFromTypedFiles() {
    byte[] avro =
        AvroFiles.of(
            "null",
            "{'name':'v','type':{'type':'record','name':'V','fields':[{'name':'a','type':'string'},{'name':'b','type':'double'}]}},{'name':'j','type':'string'}",
            "{'v':{'a':'007','b':2.5},'j':'[1,2]'}");

    Reads.file("a.avro", avro, "types.v=struct<b: decimal(4,2), a: int>", "types.j=list<int>")
        .assertRows("{2.50, 7}|[1, 2]");
    Reads.file("a.avro", avro, "types.v=map<string, string>")
        .assertRows("[a, b]->[007, 2.5]|[1,2]");
    Reads.file("a.avro", avro, "types.v=struct<a: string>")
        .assertHeld(1, "in the field v.b", "struct<a: string, b: double>");
    Reads.file("a.avro", avro, STRUCT, "fractions=decimal")
        .assertColumns("v struct<a: string, b: double>", "j string");
  }

  @Test
  void theFieldsOfATypedFileFollowTheRulesForColumns() {
    byte[] avro =
        AvroFiles.of(
            "null",
            "{'name':'v','type':{'type':'array','items':{'type':'record','name':'V','fields':[{'name':'a','type':'string'},{'name':'n','type':'double'}]}}}",
            "{'v':[{'a':'1.234','n':1.0},{'a':'N/A','n':2.5}]}");
    String type = "types.v=list<struct<a: decimal(9,3), n: %s>>";

    Reads.file("a.avro", avro, type.formatted("double"), "null_values=[N/A]", "decimal_mark=,")
        .assertRows("[{1234.000, 1.0}, {null, 2.5}]");
    Reads.file("a.avro", avro, type.formatted("int"), "null_values=[N/A, '2.5']")
        .assertRows("[{1.234, 1}, {null, null}]");
    Reads.file("a.avro", avro, type.formatted("double"))
        .assertHeld(1, "\"N/A\" does not fit field v[].a (decimal(9,3))");
    Reads.file("a.avro", avro, type.formatted("int"), "null_values=[N/A]")
        .assertHeld(1, "\"2.5\" does not fit field v[].n (int)");
    Reads.file("a.avro", avro, type.formatted("double"), "on_error=rescue", "max_rescued=100%")
        .assertRows(
            "[{1.234, 1.0}, {null, 2.5}]|{\"v\":[{\"a\":\"1.234\",\"n\":1.0},{\"a\":\"N/A\",\"n\":2.5}]}");
  }

  @Test
  void describesAChangeToALongTypeByItsFields() {
    String many = IntStream.range(0, 20).mapToObj("f%d: long"::formatted).collect(joining(", "));

    assertThat(
            new ColumnChange.Widen(
                    "v",
                    type("list<struct<a: long, %s>>".formatted(many)),
                    type("list<struct<a: double, %s, b: date>>".formatted(many)))
                .describe())
        .isEqualTo("widened column v: v[].a from long to double, added v[].b (date)");
  }

  @Test
  void neverDropsAFieldThatTheDeclaredStructLacks() {
    String more = file("{'a':1,'b':['x']}");
    MemoryTable table = load("{'a':1}", "types.v=struct<a:int>");

    HoldReason reason = table.load("b.jsonl", more, "types.v=struct<a:int>").orElseThrow();

    assertThat(reason.reason()).contains("the field v.b");
    assertThat(advice(reason))
        .containsExactly("types: {v: \"struct<a: int, b: list<string>>\"}", "on_error: rescue");
    assertThat(table.load("b.jsonl", more, "types.v=struct<b: list<string>, a: int>")).isEmpty();
    assertThat(stored(table)).isEqualTo("{'a':1,'b':null};{'a':1,'b':['x']}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"struct<a: long, `b, ``c`: list<decimal(5,2)>>", "map<string, list<binary>>"})
  void parsesTheNamesThatItPrints(String name) {
    assertThat(TypeNames.of(type(name))).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "struct<>",
        "struct<a>",
        "struct<a: int, A: int>",
        "struct<1: int, _1: int>",
        "list<>",
        "list<int, int>",
        "list<int",
        "list<int>>",
        "map<int>",
        "map<list<int>, int>",
        "list<variant>",
        "binary"
      })
  void refusesMalformedTypes(String name) {
    assertThat(TypeNames.parse(name)).isEmpty();
  }

  @Test
  void retypesTextAndStructsWithoutLoss() {
    Type struct = type("struct<a: long, b: double>");
    Type map = type("map<string, double>");
    LosslessCast parse = new LosslessCast("v", type("string"), struct, ValueRules.DEFAULT);

    Object entries =
        new LosslessCast("v", struct, map, ValueRules.DEFAULT).apply(parse.apply("{\"a\":1}"));

    assertThat(TypedToText.json(map, entries)).isEqualTo("{\"a\":1.0}");
    for (String lossy : List.of("{\"c\":1}", "{\"b\":99999999999999.99}", "text")) {
      assertThatThrownBy(() -> parse.apply(lossy)).isInstanceOf(LosslessCast.LossException.class);
    }
  }

  private static Type type(String name) {
    return TypeNames.parse(name).orElseThrow();
  }
}
