package dev.firn.format;

import dev.firn.schema.JsonValues;
import java.util.Map;
import java.util.stream.Collectors;

/** A JSON object whose values are JSON already. A key that is taken gets _2, _3. */
record JsonObject(Map<String, String> members) {
  void add(String name, String json) {
    String key = name;
    for (int suffix = 2; members.putIfAbsent(key, json) != null; suffix++) {
      key = name + "_" + suffix;
    }
  }

  String text() {
    return members.entrySet().stream()
        .map(member -> JsonValues.quote(member.getKey()) + ":" + member.getValue())
        .collect(Collectors.joining(",", "{", "}"));
  }
}
