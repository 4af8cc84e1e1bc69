package dev.firn.catalog;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Opens Iceberg's JDBC catalog in a way that finds the JDBC drivers visible to firn's jar, even
 * when Iceberg itself comes from the cluster's class path.
 */
final class JdbcCatalogs {
  /**
   * Retries the initialisation, because two concurrent runs can both find that a new database lacks
   * the catalog's tables, and the slower run then fails to create them.
   */
  private static final RetryPolicy<Catalog> SET_UP_RACE =
      RetryPolicy.<Catalog>builder()
          .handle(UncheckedSQLException.class)
          .withDelay(Duration.ofMillis(100))
          .build();

  private JdbcCatalogs() {}

  static Catalog open(String name, Map<String, String> properties, Configuration hadoop) {
    // Loading a driver registers it. Under spark-submit, nothing else looks for drivers in the
    // application's jar.
    ServiceLoader.load(Driver.class, JdbcCatalogs.class.getClassLoader()).forEach(driver -> {});
    return Failsafe.with(SET_UP_RACE).get(() -> initialise(name, properties, hadoop));
  }

  /**
   * Initialises the catalog on a connection that is then closed. Iceberg 1.10 leaves result sets
   * open as it looks for its tables. In SQLite they hold a read lock, which blocks the commits of
   * every other connection and process.
   */
  private static Catalog initialise(
      String name, Map<String, String> properties, Configuration hadoop) throws SQLException {
    Connections pool = new Connections(properties);
    JdbcCatalog catalog =
        new JdbcCatalog(
            null,
            unused -> pool,
            Boolean.parseBoolean(properties.getOrDefault("jdbc.init-catalog-tables", "true")));
    catalog.setConf(hadoop);
    try (Connection setUp = pool.newClient()) {
      pool.setUp = setUp;
      catalog.initialize(name, properties);
    } finally {
      pool.setUp = null;
    }
    return catalog;
  }

  /**
   * A connection pool that calls {@link DriverManager} from firn's own class loader. The driver
   * manager offers only the drivers that its caller can see, and a cluster's Iceberg cannot see
   * those in firn's jar.
   */
  private static final class Connections extends JdbcClientPool {
    private final String url;
    private final Properties settings = new Properties();

    /** The connection that serves every request while the catalog is being initialised. */
    private volatile @Nullable Connection setUp;

    Connections(Map<String, String> properties) {
      super(properties.get(CatalogProperties.URI), properties);
      this.url = properties.getOrDefault(CatalogProperties.URI, "");
      settings.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
    }

    @Override
    public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
        throws SQLException, InterruptedException {
      Connection only = setUp;
      return only == null ? super.run(action, retry) : action.run(only);
    }

    @Override
    protected Connection newClient() {
      try {
        return DriverManager.getConnection(url, settings);
      } catch (SQLException e) {
        throw new UncheckedSQLException(e, "Could not connect to the catalog's database");
      }
    }
  }
}
