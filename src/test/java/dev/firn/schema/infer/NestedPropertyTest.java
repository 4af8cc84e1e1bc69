package dev.firn.schema.infer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.job.ReadSettings;
import dev.firn.schema.nested.NestedJson;
import dev.firn.schema.nested.NestedValue;
import dev.firn.schema.value.TypeNames;
import dev.firn.testing.Reads;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random nested documents come back unchanged, however they are split into files and ordered. */
class NestedPropertyTest {
  private static final List<String> KEYS =
      List.of("a", "userId", "two words", "é", "x,y", "element");
  private static final List<List<String>> LEAVES =
      List.of(
          List.of("true", "false"),
          List.of("0", "-7", "9007199254740993"),
          List.of(
              "3",
              "19.90",
              "1e5",
              "-0.125",
              "9007199254740993",
              "99999999999999.99",
              "18446744073709551617"),
          List.of(
              "\"007\"", "\"\"", "\" x \"", "\"true\"", "\"1.50\"", "\"a\\n\\\"é\\ud83d\\ude00\""),
          List.of("\"2026-03-02\"", "\"1969-12-31\""));

  @ParameterizedTest
  @ValueSource(strings = {"double", "decimal"})
  void documentsComeBackUnchanged(String fractions) {
    ReadSettings settings = Reads.settings("json.nested=struct", "fractions=" + fractions);
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      List<String> documents = new ArrayList<>(Stream.generate(shape(random, 0)).limit(8).toList());
      for (int split = 0; split < 2; split++) {
        Collections.shuffle(documents, random);
        MemoryTable table = new MemoryTable();
        for (int from = 0; from < documents.size(); ) {
          int to = Math.min(documents.size(), from + 1 + random.nextInt(split == 0 ? 2 : 8));
          String file =
              documents.subList(from, to).stream()
                  .map("{\"id\":1,\"v\":%s}\n"::formatted)
                  .collect(joining());
          assertThat(table.load("a.jsonl", file, settings)).as("seed %d: %s", seed, file).isEmpty();
          from = to;
        }

        assertThat(meanings(table.json("v"))).as("seed %d", seed).isEqualTo(meanings(documents));
        assertThat(TypeNames.parse(table.type("v"))).isPresent();
      }
    }
  }

  /** Returns a source of documents of one random shape, any part of which may be null or empty. */
  private static Supplier<String> shape(Random random, int depth) {
    int kind = random.nextInt(depth == 0 ? 2 : 4) + (depth == 4 ? 2 : 0);
    Supplier<String> values;
    if (kind == 0) {
      Supplier<String> item = shape(random, depth + 1);
      values = () -> Stream.generate(item).limit(random.nextInt(3)).collect(joining(",", "[", "]"));
    } else if (kind == 1) {
      Map<String, Supplier<String>> fields = new TreeMap<>();
      random
          .ints(3, 0, KEYS.size())
          .forEach(i -> fields.put(KEYS.get(i), shape(random, depth + 1)));
      values =
          () -> {
            List<String> keys = new ArrayList<>(fields.keySet());
            Collections.shuffle(keys, random);
            return keys.stream()
                .limit(random.nextInt(4))
                .map(key -> "\"%s\":%s".formatted(key, fields.get(key).get()))
                .collect(joining(",", "{", "}"));
          };
    } else {
      List<String> leaves = LEAVES.get(random.nextInt(LEAVES.size()));
      values = () -> leaves.get(random.nextInt(leaves.size()));
    }
    return () -> random.nextInt(5) == 0 ? "null" : values.get();
  }

  private static Object meanings(List<String> documents) {
    return meaning(NestedJson.parse("[" + String.join(",", documents) + "]", 100));
  }

  /** Ignores only the order of keys, keys whose value is null, and how a number is written. */
  private static Object meaning(NestedValue value) {
    if (value instanceof NestedValue.Members object) {
      Map<String, Object> members = new TreeMap<>();
      for (int i = 0; i < object.keys().size(); i++) {
        if (object.values().get(i) != null) {
          members.put(object.keys().get(i), meaning(object.values().get(i)));
        }
      }
      return members;
    }
    if (value instanceof NestedValue.Items array) {
      return array.values().stream().map(NestedPropertyTest::meaning).toList();
    }
    return value instanceof NestedValue.Leaf leaf
            && leaf.form() == NestedValue.Form.SCALAR
            && !Character.isLetter(leaf.text().charAt(0))
        ? new BigDecimal(leaf.text()).stripTrailingZeros()
        : value;
  }
}
