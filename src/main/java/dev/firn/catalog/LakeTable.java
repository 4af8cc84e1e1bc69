package dev.firn.catalog;

import dev.firn.schema.OwnColumns;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;

/** A table whose writers keep the statistics that recovery needs, whatever the catalog stores. */
public final class LakeTable extends BaseTable {

  public LakeTable(TableOperations operations, String name) {
    super(operations, name);
  }

  /**
   * Full statistics on batch and file let recovery skip nearly every data file. By default they
   * stop at 100 columns and 16 characters.
   */
  static Map<String, String> statistics(Schema schema) {
    return schema.columns().stream()
        .map(NestedField::name)
        .filter(
            name ->
                name.equalsIgnoreCase(OwnColumns.BATCH) || name.equalsIgnoreCase(OwnColumns.FILE))
        .collect(
            Collectors.toMap(
                name -> TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name, name -> "full"));
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>(super.properties());
    properties.putAll(statistics(schema()));
    return properties;
  }
}
