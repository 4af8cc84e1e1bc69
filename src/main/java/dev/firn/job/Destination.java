package dev.firn.job;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The catalog that holds the tables. */
public sealed interface Destination {

  /** Iceberg catalog properties, which win over the ones that firn sets. */
  Map<String, String> properties();

  record Local(Path warehouse, Map<String, String> properties) implements Destination {}

  record Rest(
      URI uri,
      @Nullable String warehouse,
      @Nullable Secret credential,
      @Nullable Secret token,
      @Nullable String scope,
      Map<String, String> properties)
      implements Destination {}

  /**
   * Snowflake's Horizon catalog.
   *
   * @param region of the storage, as AWS spells it
   */
  record Horizon(
      URI uri,
      String database,
      String role,
      @Nullable String region,
      Secret pat,
      Map<String, String> properties)
      implements Destination {}
}
