package dev.firn.read;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The DataSource V2 entry point behind {@link BatchScan#rows}. It is public only because Spark
 * instantiates it by name; firn's own code reads files through {@link BatchReader}.
 */
public final class FileDataSource implements TableProvider {
  /** The option whose value is the id of the {@link BatchScan} to read. */
  static final String SCAN_ID = "scanId";

  /** The option that asks for {@link BatchScan#keyedRows}. */
  static final String KEYED = "keyed";

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return scan(options).schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return scan(options);
  }

  private static FileScan scan(Map<String, String> options) {
    return BatchScan.find(requireNonNull(options.get(SCAN_ID)))
        .orElseThrow()
        .asSparkTable(Boolean.parseBoolean(options.get(KEYED)));
  }
}
