package dev.firn.write.spark;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The SparkCatalog through which Spark reaches the job's tables. Spark instantiates it by name, and
 * it finds its {@link SparkNamespace} by an id in the session's settings.
 */
public final class GuardedSparkCatalog extends SparkCatalog {
  static final String NAMESPACE_ID = "lake";

  private @Nullable SparkNamespace spark;

  @Override
  protected Catalog buildIcebergCatalog(String name, CaseInsensitiveStringMap options) {
    spark = SparkNamespace.find(requireNonNull(options.get(NAMESPACE_ID)));
    return spark.catalog();
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {requireNonNull(spark).namespace().namespace()};
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    Table beingWritten =
        Arrays.equals(table.namespace(), defaultNamespace())
            ? requireNonNull(spark).sparkTable(table.name())
            : null;
    return beingWritten != null ? beingWritten : super.loadTable(table);
  }
}
