package dev.firn.schema;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A setting that is one list for every column, or lists by cleaned column name. */
public record ByColumn(List<String> forAll, Map<String, List<String>> columns)
    implements Serializable {
  public static final ByColumn NONE = new ByColumn(List.of(), Map.of());

  List<String> of(String column) {
    return columns.getOrDefault(column, forAll);
  }

  ByColumn respelled(UnaryOperator<String> respell) {
    return new ByColumn(forAll, ValueRules.rekeyed(columns, respell));
  }

  /** The setting with one more item for a column. Pasting it keeps what the job already has. */
  Setting with(String key, String column, String item) {
    return Setting.quoting(
        forAll.isEmpty() ? List.of(key, column) : List.of(key),
        Stream.concat(of(column).stream(), Stream.of(item)).toList());
  }
}
