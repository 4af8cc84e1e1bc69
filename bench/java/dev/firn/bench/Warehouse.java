package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.DataFiles;
import dev.firn.job.Destination;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Table;

/**
 * A new, empty namespace for one contestant to write to. Closing it deletes the data.
 *
 * @param settings the {@code destination} section of firn's job
 * @param catalogProperties the equivalent catalog properties for the Spark script
 * @param direct the benchmark's own connection to the namespace, which bypasses any proxy
 */
record Warehouse(
    Map<String, Object> settings,
    Map<String, String> catalogProperties,
    CatalogNamespace direct,
    Path folder)
    implements AutoCloseable {
  /**
   * The catalog's name. A JDBC catalog stores tables under this name, so the script must use the
   * same name as firn.
   */
  static final String CATALOG = "firn";

  static Warehouse local() {
    Path folder = Programs.scratch();
    return new Warehouse(
        Map.of("warehouse", folder.toString(), "namespace", "bench"),
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "jdbc.schema-version",
            "V1",
            "warehouse",
            "file://" + folder),
        withNamespace(CatalogNamespace.open(new Destination.Local(folder, Map.of()), "bench")),
        folder);
  }

  /**
   * Creates a namespace in Iceberg's REST server on MinIO. Either address may be that of a proxy.
   */
  static Warehouse rest(URI catalog, URI storage) {
    String namespace = "bench_" + UUID.randomUUID().toString().substring(0, 8);
    Map<String, String> properties = new HashMap<>(RestCatalog.storageProperties());
    properties.put("s3.endpoint", storage.toString());
    Map<String, Object> settings = RestCatalog.destination(namespace);
    settings.putAll(Map.of("uri", catalog.toString(), "properties", Map.copyOf(properties)));
    properties.putAll(
        Map.of(
            "type", "rest",
            "uri", catalog.toString(),
            "client.region", "us-east-1",
            "s3.path-style-access", "true"));
    return new Warehouse(
        settings, properties, withNamespace(RestCatalog.open(namespace)), Programs.scratch());
  }

  private static CatalogNamespace withNamespace(CatalogNamespace direct) {
    direct.createNamespace();
    return direct;
  }

  /** Fails unless the tables, taken together, have the expected totals. */
  void expect(List<String> tables, Totals expected) {
    expect(tables, DuckDb.EVERY_ROW, expected);
  }

  /** Does the same for the orders that a DuckDB query finds in the tables' rows. */
  void expect(List<String> tables, String orders, Totals expected) {
    List<Path> data = new ArrayList<>();
    Set<Path> deletes = new HashSet<>();
    for (String name : tables) {
      Table table = direct.load(name).orElseThrow();
      DataFiles.forEach(
          table.newScan(),
          task -> {
            data.add(onDisk(table, task.file().location()));
            task.deletes().forEach(file -> deletes.add(onDisk(table, file.location())));
          });
    }
    assertThat(DuckDb.totals(data, deletes, orders))
        .as("the count and sums of %s", tables)
        .isEqualTo(expected);
  }

  /** Returns the table of the first stream. */
  Table table() {
    return direct.load(Input.STREAM).orElseThrow();
  }

  /** Returns a figure from the summary of that table's current snapshot. */
  long total(String name) {
    return Long.parseLong(table().currentSnapshot().summary().get(name));
  }

  /**
   * Returns a local path for a data file. A file in S3 is downloaded, because DuckDB would need an
   * extension to read it there.
   */
  private Path onDisk(Table table, String location) {
    if (location.startsWith("file:")) {
      return Path.of(location.replaceFirst("^file:/*", "/"));
    }
    Path copy = folder.resolve(UUID.randomUUID() + ".parquet");
    return Programs.unchecked(
        () -> {
          try (InputStream in = table.io().newInputFile(location).newStream()) {
            Files.copy(in, copy);
            return copy;
          }
        });
  }

  @Override
  public void close() {
    try (direct) {
      if (!settings.containsKey("warehouse")) {
        direct.drop(Input.STREAM, true);
      }
    }
    FileUtils.deleteQuietly(folder.toFile());
  }
}
