package dev.firn.schema;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A stream's settings for turning text into values.
 *
 * @param types the types that the user gave, by cleaned column name
 * @param timezone the zone of times that have none
 * @param nullValues text that means null in every column
 * @param nullValuesByColumn text that means null, by cleaned column name
 */
public record ValueRules(
    Map<String, Type> types,
    boolean inferTypes,
    @Nullable ZoneId timezone,
    List<String> nullValues,
    Map<String, List<String>> nullValuesByColumn)
    implements Serializable {

  public static final ValueRules DEFAULT =
      new ValueRules(Map.of(), true, null, List.of(), Map.of());

  List<String> nullValuesOf(String column) {
    return nullValuesByColumn.getOrDefault(column, nullValues);
  }
}
