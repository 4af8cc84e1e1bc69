package dev.firn.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.testing.Packs;
import dev.firn.testing.Reads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;

/** Tests {@code json.carry}, and the paths that lead to the rows of a child table. */
class JsonCarryTest {
  /** Reads JSON that is written with single quotes. */
  private static Reads.Result read(String path, String carry, String json, String... settings) {
    return Reads.file(
        "a.json",
        json.replace('\'', '"'),
        ArrayUtils.addAll(settings, "json.records_path=" + path, "json.carry=" + carry));
  }

  @Test
  void eachRowGetsItsOwnParentsFieldsWhereverTheyStand() {
    String parents =
        """
        {'Order No': 1, 'at': '2026-03-02', 'items': [{'sku': 'a'}, {'sku': 'b'}]},
        {'items': [{'sku': 'c'}], 'Order No': 2},
        {'Order No': 3, 'items': []}, {'Order No': 4}, {'items': null}, {},
        {'items': {'sku': 'd'}}
        """;
    for (String json :
        List.of("[" + parents + "]", parents.replaceAll("(?m)},$|(?<=\\[]|4|null)},", "}"))) {
      read("items", "[Order No, at]", json)
          .assertColumns("order_no long", "at date", "sku string")
          .assertRows("1|20514|a", "1|20514|b", "2|null|c", "null|null|d")
          .assertNote("some records have nothing at \"items\"");
    }
  }

  @Test
  void theNearestRecordWins() {
    read(
            "data.orders.items",
            "[id, batch]",
            """
            {'id': 0, 'data': {'orders': [
              {'items': [1], 'id': 7, 'customer': {'id': 9}}, null, {'id': null, 'items': [2]}, [{'items': [3]}]]},
             'batch': 'x'}
            {'data': {'orders': []}}""")
        .assertRows("7|x|1", "null|x|2", "0|x|3");
  }

  @Test
  void aWildcardGivesItsKey() {
    String users =
        "{'users': {'u1': {'pets': [{'n': 'a'}], 'age': 3}, 'u2': {'pets': [{'n': 'b'}]}}, 'v': 2}";
    read("users.*.pets", "[_key, age, v]", users).assertRows("u1|3|2|a", "u2|null|2|b");
    read("users.*", "[v]", users).assertColumns("v long", "_key string", "pets string", "age long");
  }

  @Test
  void aPathLeadsThroughArraysWithoutCarryToo() {
    String path = "json.records_path=orders.items";
    Reads.file("a.json", "{\"orders\": [{\"items\": [1]}, {}, {\"items\": [2]}]}", path)
        .assertRows("1", "2");
    Reads.file("a.json", "{\"orders\": [{\"lines\": [1]}]}", path).assertHeld(1, "nothing at");
  }

  @Test
  void nestedValuesFollowTheRulesForColumns() {
    String json = "{'order': {'items': [{'n': 1}], 'no': 5}, 'who': {'id': 7, 'geo': {'x': 1.50}}}";
    read("order.items", "[who]", json).assertRows("{\"id\":7,\"geo\":{\"x\":1.50}}|1");
    read("order.items", "[who]", json, "json.flatten=true")
        .assertColumns("who_id long", "who_geo_x double", "n long");
    read("order.items", "[who.id, order_no]", json, "json.flatten=true").assertRows("7|5|1");
    read("order.items", "{who: buyer}", json, "json.flatten=true", "types.buyer_geo=string")
        .assertColumns("buyer_id long", "buyer_geo string", "n long");
    read("order.items", "[no]", json, "rename.no=order_no", "types.order_no=string")
        .assertColumns("order_no string", "n long");
  }

  @Test
  void aPathNamesAFieldInsideAnObject() {
    String json = "{'order': {'items': [{'n': 1}], 'no': 5}, 'who': {'Id': 7, 'geo': {'x': 1.5}}}";
    read("order.items", "[who.id, who.geo.x, order.no]", json)
        .assertColumns("who_id long", "who_geo_x double", "order_no long", "n long")
        .assertRows("7|1.5|5|1");
    read("order.items", "{who.geo: place}", json).assertColumns("place string", "n long");
    read("items", "[who_id]", "{'who': {'id': 1}, 'who_id': 2, 'items': [3]}").assertRows("2|3");
    read("items", "[who.name]", "{'who': 1, 'items': [3]}").assertHeld(null, "names who.name");
    assertThatThrownBy(() -> read("items", "[who, who.id]", json))
        .hasMessageContaining("a part of a field");
  }

  @Test
  void aClashIsHeldWithAFixThatKeepsBothValues() {
    String json = "{'id': 1, 'items': [{'n': 5},\n{'ID': 2}]}";
    Reads.Result held = read("items", "[id]", json);
    held.assertHeld(2, "json: {carry: {\"id\":\"parent_id\"}}");
    read("items", "{\"id\":\"parent_id\"}", json)
        .assertColumns("parent_id long", "n long", "id long")
        .assertRows("1|5|null", "1|null|2");
  }

  @Test
  void aMistypedNameIsHeld() {
    String json = "{'id': 1, 'items': [{'n': 5}]}";
    read("items", "[idd]", json).assertHeld(null, "json.carry names idd");
    read("items", "[idd]", json, "types.idd=long").assertRows("5|null").assertNote("rows has idd");
    read("items", "[id]", "{'error': 'denied'}").assertHeld(1, "nothing at");
    read("items", "[id]", "{'id': 1}").assertRows();
    assertThatThrownBy(() -> Reads.settings("json.carry=[id]"))
        .hasMessageContaining("needs json.records_path");
    assertThatThrownBy(() -> read("items", "[id]", json, "json.envelope=mongodb"))
        .hasMessageContaining("cannot be used with json.envelope");
  }

  @Test
  void badFilesAreHeldOrRescuedAsWithoutCarry() {
    read("items", "[id]", "{'items': [1],\n'id': ").assertHeld(2, "cut off");
    read("items", "[id]", "{'id': 1, 'items': [1], 'id': 2}").assertHeld(1, "before and after");
    read(
            "items",
            "[id]",
            "{'items': [1], 'id': 1}\n{'id': 2}\n{oops\n{'items': [3]}",
            "on_error=rescue",
            "max_rescued=100%")
        .assertRows("1|1|null", "null|null|{\"_record\":\"{oops\"}", "null|3|null");
  }

  @Test
  void noValueReachesAnotherEntryOfAnArchive() {
    byte[] first = Packs.compress("gz", "{\"items\": [1], \"id\": 7}".getBytes(UTF_8));
    Reads.file(
            "a.zip",
            Packs.zip("a.json.gz", first, "b.json", "{\"items\": [2]}"),
            "json.records_path=items",
            "json.carry=[id]")
        .assertRows("7|1", "null|2");
  }

  @Test
  void slicesCarryAsTheWholeFileDoes() {
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 2400; i++) {
      lines.append(
          "{\"items\":[%d,%1$d],\"pad\":\"%s\",\"id\":%1$d}\n".formatted(i, "x".repeat(1000)));
    }
    assertThat(
            Reads.inSlices(
                    3,
                    "a.jsonl",
                    lines.toString().getBytes(UTF_8),
                    Reads.settings("json.records_path=items", "json.carry=[id]"))
                .orElseThrow()
                .rows())
        .hasSize(4800)
        .allMatch(row -> row.get(0).equals(row.get(1)));
  }

  /** The largest documents have so many parents that both they and the text go to disk. */
  @Property(seed = "3", tries = 12, shrinking = ShrinkingMode.OFF)
  void everyRowGetsTheValueThatItExpects(@ForAll long seed) {
    Random random = new Random(seed);
    List<Integer> expected = new ArrayList<>();
    int parents = random.nextInt(4) == 0 ? 9000 : 20;
    String json =
        "{'id': 1, 'a': [{'a': [{'a': [1]}]}]}" + record(random, 0, -1, parents, expected);
    List<List<Object>> rows = read("a.a.a", "[id]", json).rows();
    assertThat(rows).hasSize(1 + expected.size());
    assertThat(rows)
        .allMatch(
            row -> String.valueOf(row.get(0)).equals(row.get(1).toString().replace("-1", "null")));
  }

  private static String record(
      Random random, int depth, int outerId, int items, List<Integer> rows) {
    boolean hasId = random.nextBoolean();
    int id = hasId ? random.nextInt(1000) : outerId;
    StringJoiner list = new StringJoiner(",", "'a': [", "]");
    for (int i = 0; i < items; i++) {
      list.add(depth < 2 ? record(random, depth + 1, id, random.nextInt(4), rows) : "" + id);
      if (depth == 2) {
        rows.add(id);
      }
    }
    List<String> members = new ArrayList<>(List.of(list.toString(), "'b': {'id': -5}"));
    if (hasId) {
      members.add("'id': " + id);
    }
    Collections.shuffle(members, random);
    return "{" + String.join(", ", members) + "}";
  }
}
