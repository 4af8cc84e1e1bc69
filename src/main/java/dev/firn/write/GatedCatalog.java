package dev.firn.write;

import static java.util.Objects.requireNonNull;

import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Iceberg's SparkCatalog over a {@link SparkLake}. Spark instantiates it by name. */
public final class GatedCatalog extends SparkCatalog {
  static final String LAKE = "lake";

  private String namespace = "";

  @Override
  protected Catalog buildIcebergCatalog(String name, CaseInsensitiveStringMap options) {
    SparkLake lake = SparkLake.find(requireNonNull(options.get(LAKE)));
    namespace = lake.lake().namespace();
    return lake.catalog();
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {namespace};
  }
}
