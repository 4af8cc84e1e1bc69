package dev.firn.sync;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.ParquetFiles;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Structs and lists in real tables. The JSON here has ' in place of ". */
class NestedIT extends ExactlyOnce {
  private static final String STRUCT = "defaults.json.nested=struct";

  private int files;

  private void upload(String... records) {
    shop.put("orders/%d.jsonl".formatted(++files), String.join("\n", records).replace('\'', '"'));
  }

  private List<String> rows(String columns) {
    return shop
        .query("select to_json(struct(%s)) from orders order by id".formatted(columns))
        .stream()
        .map(row -> row.toString().replace('"', '\''))
        .toList();
  }

  @Test
  void fieldsWithAwkwardNamesAreAddedAndWidenedAndEmptyValuesGetTheirTypes() {
    upload("{'id':1,'v':{'a b':1,'e':1,'x.y':{'q':1},'m':{}},'l':[]}");
    shop.sync(STRUCT, "defaults.single_pass_from=1");
    upload(
        "{'id':2,'v':{'a b':2.5,'e':2,'E':'x','':3,'x.y':{'`':2},'x':{'y':4},'m':{'n':[[1],null]}},'l':[{'at':'2026-03-02'},null]}");
    shop.sync(STRUCT);

    assertThat(rows("v, l"))
        .containsExactly(
            "{'v':{'a b':1.0,'e':1,'x.y':{'q':1},'m':{}},'l':[]}",
            "{'v':{'a b':2.5,'e':2,'x.y':{'`':2},'m':{'n':[[1],null]},'E__2':'x','__2':3,'x__2':{'y':4}},'l':[{'at':'2026-03-02'},null]}");
  }

  @Test
  void keysThatParquetOrSparkWouldConfuseGetFieldsOfTheirOwn() {
    upload("{'id':1,'v':{'1':1,'_1':'a','a-b':2,'sıra':3}}");
    shop.sync(STRUCT);
    upload("{'id':2,'v':{'_1':'b','a_x2Db':4,'sira':5}}");
    shop.sync(STRUCT);

    assertThat(rows("v, v.`sıra` as s"))
        .containsExactly(
            "{'v':{'1':1,'_1__2':'a','a-b':2,'sıra':3},'s':3}",
            "{'v':{'_1__2':'b','a_x2Db__2':4,'sira__2':5}}");
  }

  @Test
  void aTypedFilesFieldThatParquetWouldConfuseWithTheTablesHoldsItsFile() {
    for (String field : List.of("1", "_1")) {
      shop.put(
          "orders/a" + field + ".parquet",
          ParquetFiles.of(
              "required int32 id; optional group v { optional int32 %s; }".formatted(field),
              1,
              (row, i) -> row.append("id", 1).addGroup("v").append(field, 7)));
    }

    assertThat(shop.firn("sync").expect(3).toString()).contains("a_1.parquet", "v._1");
    assertThat(rows("v")).containsExactly("{'v':{'1':7}}");
  }

  @Test
  void aListsItemsMayHaveAFieldCalledElement() {
    upload("{'id':1,'l':[{'x':1,'element':{'y':2}}]}");
    shop.sync(STRUCT);
    upload("{'id':2,'l':[{'y':3,'element':{'x':4}}]}");
    shop.sync(STRUCT);

    assertThat(rows("l"))
        .containsExactly("{'l':[{'x':1,'element':{'y':2}}]}", "{'l':[{'element':{'x':4},'y':3}]}");
  }

  @Test
  void anEmptyListThatMayNotBeRewrittenNamesTheLimit() {
    upload("{'id':1,'l':[]}");
    shop.sync(STRUCT);
    upload("{'id':2,'l':[1]}");

    assertThat(shop.sync(STRUCT, "defaults.max_rewrite_size=1").held().values())
        .singleElement()
        .satisfies(hold -> assertThat(hold.reason()).contains("field l[]", "max_rewrite_size"));
  }

  @Test
  void anUpsertAndItsExpressionsFollowTheFields() {
    String[] settings = {
      STRUCT,
      "defaults.fractions=decimal",
      "defaults.mode=upsert",
      "defaults.key=id",
      "defaults.drop_columns=geo",
      "defaults.computed.lat=geo.lat",
      "defaults.computed.top=items[0]",
      "defaults.where=exists(items, item -> item.price > 0)"
    };
    upload(
        "{'id':1,'geo':{'lat':1},'items':[{'price':1.5}]}",
        "{'id':2,'geo':{'lat':2},'items':[{'price':2}]}");
    shop.sync(settings);
    upload(
        "{'id':2,'geo':{'lat':2.5,'lon':3},'items':[{'sku':'007','price':0.25}]}",
        "{'id':3,'items':[]}");
    shop.sync(settings);

    assertThat(rows("lat, top"))
        .containsExactly(
            "{'lat':1.0,'top':{'price':1.50}}", "{'lat':2.5,'top':{'price':0.25,'sku':'007'}}");
  }

  @Test
  void textBecomesAStructAndThenAMapAsTheAdviceSays() {
    upload("{'id':1,'v':{'u1':1}}");
    shop.sync();
    shop.firn("retype --stream orders --column v --to struct<u1:long>").expect(0);
    upload(
        IntStream.range(1000, 1200)
            .mapToObj("'u%d':2"::formatted)
            .collect(joining(",", "{'id':2,'v':{", "}}")));
    assertThat(shop.firn("sync").expect(3).toString())
        .contains("retype --column v --to 'map<string, long>'");

    shop.firn("retype --stream orders --column v --to map<string,long>").expect(0);
    shop.sync("defaults.types.v=map<string, long>");

    assertThat(rows("size(v) as n, v['u1'] as u1")).containsExactly("{'n':1,'u1':1}", "{'n':200}");
  }

  @Test
  void aDeclaredStructGainsAFieldAnywhere() {
    upload("{'id':1,'v':{'b':1}}");
    shop.sync("defaults.types.v=struct<b: int>");
    upload("{'id':2,'v':{'a':'x','b':2}}");
    shop.sync("defaults.types.v=struct<a: string, b: long>");
    shop.firn("retype --stream orders --column v --to struct<c:date,A:string,b:long>").expect(0);

    assertThat(shop.columns()).contains("v struct<b: long, a: string, c: date>");
    assertThat(rows("v")).containsExactly("{'v':{'b':1}}", "{'v':{'b':2,'a':'x'}}");
  }

  @Test
  void aFirstLoadWhoseGuessLacksAFieldStillHasIt() {
    upload(
        Stream.concat(
                Stream.generate(() -> "{'id':1,'v':{'a':1}}").limit(2500),
                Stream.of("{'id':2,'v':{'a':0.5,'b':[1]}}"))
            .toArray(String[]::new));

    assertThat(shop.sync(STRUCT, "defaults.single_pass_from=1").rows()).isEqualTo(2501);
    assertThat(shop.columns()).contains("v struct<a: double, b: list<long>>");
  }
}
