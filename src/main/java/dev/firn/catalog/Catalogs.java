package dev.firn.catalog;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.firn.job.Destination;
import dev.firn.job.Failure;
import dev.firn.job.Secret;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** Builds the Iceberg catalog for each kind of destination. */
final class Catalogs {
  private static final String NAME = "firn";

  /** Two runs can both find a new catalog.db without its tables, and one then fails to add them. */
  private static final RetryPolicy<Catalog> SET_UP_RACE =
      RetryPolicy.<Catalog>builder()
          .handle(UncheckedSQLException.class)
          .withDelay(Duration.ofMillis(100))
          .build();

  private Catalogs() {}

  static Catalog open(Destination destination) {
    if (destination instanceof Destination.Local local) {
      return Failsafe.with(SET_UP_RACE).get(() -> local(local));
    }
    return destination instanceof Destination.Rest rest
        ? rest(rest)
        : horizon((Destination.Horizon) destination);
  }

  private static Catalog local(Destination.Local local) {
    try {
      Files.createDirectories(local.warehouse());
      // Under spark-submit, the driver manager does not look for drivers in the application's jar.
      Class.forName("org.sqlite.JDBC");
    } catch (IOException | ClassNotFoundException e) {
      throw Failure.needsPerson(
          "Could not create the warehouse %s (%s). Choose a folder that this user may write to."
              .formatted(local.warehouse(), Failure.rootMessage(e)),
          e);
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("uri", "jdbc:sqlite:" + local.warehouse().resolve("catalog.db").toUri());
    properties.put("warehouse", "file://" + local.warehouse());
    properties.put("jdbc.schema-version", "V1");
    properties.put("jdbc.busy_timeout", "60000");
    properties.putAll(local.properties());

    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", PlainFileSystem.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(hadoop);
    catalog.initialize(NAME, properties);
    return catalog;
  }

  private static Catalog rest(Destination.Rest rest) {
    Map<String, String> properties = restDefaults(rest.uri());
    putIfSet(properties, "warehouse", rest.warehouse());
    putIfSet(properties, "scope", rest.scope());
    if (rest.credential() != null) {
      String credential = rest.credential().reveal();
      Secret.protect(StringUtils.substringAfter(credential, ":")); // It is sent without the id.
      properties.put("credential", credential);
    }
    putIfSet(properties, "token", rest.token() == null ? null : rest.token().reveal());
    // Few servers take the token-exchange grant, and all take the credential again.
    properties.put("token-exchange-enabled", "false");
    return initialize(new RESTCatalog(), properties, rest);
  }

  private static Catalog horizon(Destination.Horizon horizon) {
    Map<String, String> properties = restDefaults(horizon.uri());
    properties.put("warehouse", horizon.database());
    putIfSet(properties, "client.region", horizon.region());
    // The token stays out of these properties, which travel to executors. So executors cannot renew
    // storage credentials; each batch loads the table again instead.
    properties.put("rest.auth.type", "none");
    properties.put("client.refresh-credentials-enabled", "false");
    return initialize(new RESTCatalog(new HorizonSession(horizon)::client), properties, horizon);
  }

  private static Map<String, String> restDefaults(URI uri) {
    Map<String, String> properties = new HashMap<>();
    properties.put("uri", uri.toString());
    properties.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
    properties.put("rest-metrics-reporting-enabled", "false");
    // Iceberg sets no time-outs, so a stalled server would hang the run for good.
    properties.put("rest.client.connection-timeout-ms", "30000");
    properties.put("rest.client.socket-timeout-ms", "120000");
    return properties;
  }

  private static Catalog initialize(
      RESTCatalog catalog, Map<String, String> properties, Destination destination) {
    properties.putAll(destination.properties());
    properties.values().removeIf(String::isEmpty);
    if (properties.containsKey("s3.endpoint")) {
      properties.putIfAbsent("client.region", "us-east-1");
      properties.putIfAbsent("s3.path-style-access", "true");
    }
    catalog.setConf(new Configuration());
    catalog.initialize(NAME, properties);
    return catalog;
  }

  private static void putIfSet(Map<String, String> properties, String key, @Nullable String value) {
    if (value != null) {
      properties.put(key, value);
    }
  }
}
