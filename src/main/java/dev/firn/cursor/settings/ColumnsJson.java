package dev.firn.cursor.settings;

import dev.firn.schema.ObservedConventions;
import dev.firn.schema.names.Header;
import dev.firn.schema.rules.Convention;
import dev.firn.schema.value.TypeMerging;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import tools.jackson.jr.ob.JSON;

/**
 * Converts what is known about a stream's columns to and from JSON. This is a stored format that
 * later releases must be able to read.
 */
public final class ColumnsJson {
  private ColumnsJson() {}

  public static String ofHeaders(Map<Header, String> columns) {
    List<List<Object>> triples = new ArrayList<>();
    columns.forEach(
        (header, column) -> triples.add(List.of(header.text(), header.occurrence(), column)));
    return JSON.std.asString(triples);
  }

  public static Map<Header, String> parseHeaders(String json) {
    Map<Header, String> columns = new LinkedHashMap<>();
    for (Object item : JSON.std.listFrom(json)) {
      List<?> triple = (List<?>) item;
      columns.put(
          new Header((String) triple.get(0), (Integer) triple.get(1)), (String) triple.get(2));
    }
    return columns;
  }

  public static String ofConventions(ObservedConventions conventions) {
    Map<String, Set<Convention>> sorted = new TreeMap<>();
    conventions.byColumn().forEach((column, proved) -> sorted.put(column, new TreeSet<>(proved)));
    return JSON.std.asString(sorted);
  }

  public static ObservedConventions parseConventions(String json) {
    Map<String, Set<Convention>> byColumn = new HashMap<>();
    JSON.std
        .mapFrom(json)
        .forEach(
            (column, names) ->
                byColumn.put(
                    column,
                    ((List<?>) names)
                        .stream()
                            .map(name -> Convention.valueOf((String) name))
                            .collect(Collectors.toSet())));
    return new ObservedConventions(byColumn);
  }

  public static String ofTypes(Map<String, Type> columns) {
    return SchemaParser.toJson(TypeMerging.schema(new TreeMap<>(columns)));
  }

  public static Map<String, Type> parseTypes(String json) {
    return SchemaParser.fromJson(json).columns().stream()
        .collect(Collectors.toMap(NestedField::name, NestedField::type));
  }
}
