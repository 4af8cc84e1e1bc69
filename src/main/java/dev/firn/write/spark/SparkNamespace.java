package dev.firn.write.spark;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Libraries;
import dev.firn.job.SourceSettings;
import dev.firn.read.BatchReader;
import dev.firn.read.task.GivenSession;
import dev.firn.read.task.TaskRunner;
import dev.firn.util.Proxies;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.spark.SparkSQLProperties;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/**
 * Provides a Spark session whose default catalog and namespace are the job's. Spark starts only
 * when the session is first used.
 *
 * <p>Spark receives the catalog as a Java object rather than as configuration, so the catalog's
 * secrets never appear in Spark's settings.
 */
public final class SparkNamespace implements AutoCloseable {
  public static final String VECTORIZED_READS = "spark.sql.iceberg.vectorization.enabled";

  private static final String CATALOG = "firn";
  private static final Map<String, SparkNamespace> OPEN = new ConcurrentHashMap<>();

  /**
   * Settings that affect query results. They are fixed, so that a cluster's defaults cannot change
   * what is loaded.
   */
  private static final Map<String, String> FIXED_SETTINGS =
      Map.ofEntries(
          entry("spark.sql.session.timeZone", "UTC"),
          entry("spark.sql.ansi.enabled", "true"),
          entry("spark.sql.storeAssignmentPolicy", "ANSI"),
          entry("spark.sql.caseSensitive", "false"),
          entry("spark.sql.datetime.java8API.enabled", "true"),
          entry("spark.sql.parser.escapedStringLiterals", "false"),
          entry("spark.sql.variable.substitute", "false"),
          entry("spark.sql.files.ignoreCorruptFiles", "false"),
          entry("spark.sql.files.ignoreMissingFiles", "false"),
          // Without these two, the division in "n <> 0 and id / n between 1 and 2" would be
          // computed before its guard.
          entry("spark.sql.alwaysInlineCommonExpr", "true"),
          entry("spark.sql.subexpressionElimination.skipForShortcutExpr", "true"));

  private final String id = UUID.randomUUID().toString();
  private final Supplier<SparkSession> engine;
  private final CatalogNamespace namespace;
  private final Map<TableIdentifier, Table> overrides = new ConcurrentHashMap<>();
  private final Map<String, SupportsWrite> sparkTables = new ConcurrentHashMap<>();
  private @Nullable SparkSession session;

  public SparkNamespace(Supplier<SparkSession> engine, CatalogNamespace namespace) {
    this.engine = engine;
    this.namespace = namespace;
  }

  static SparkNamespace find(String id) {
    return requireNonNull(OPEN.get(id), "This catalog belongs to a run that has ended");
  }

  public CatalogNamespace namespace() {
    return namespace;
  }

  public BatchReader reader(SourceSettings source) {
    return new BatchReader(this::session, taskRunner(), source);
  }

  public TaskRunner taskRunner() {
    return TaskRunner.of(engine);
  }

  /** Returns the names of Spark's settings, among others, without starting Spark. */
  @SuppressWarnings("deprecation") // JavaConverters is needed for Scala 2.12.
  public Set<String> settingNames() {
    // Spark takes its settings from the system properties, which is also how spark-submit passes
    // them.
    return engine instanceof GivenSession
        ? Set.copyOf(JavaConverters.setAsJavaSet(session().conf().getAll().keySet()))
        : System.getProperties().stringPropertyNames();
  }

  /** Returns the bytes of heap that each task of a write may use. */
  public long taskMemory() {
    return taskRunner().capacity().taskMemory();
  }

  /**
   * Returns a reader for a command that has no catalog, such as discover. Its session has the same
   * fixed settings, so expressions get the same types as in a sync.
   */
  public static BatchReader readerWithoutCatalog(
      Supplier<SparkSession> engine, SourceSettings source) {
    return new BatchReader(() -> newSession(engine), TaskRunner.of(engine), source);
  }

  private static SparkSession newSession(Supplier<SparkSession> engine) {
    SparkSession own = engine.get().newSession();
    FIXED_SETTINGS.forEach(own.conf()::set);
    SparkSession.setActiveSession(own);
    return own;
  }

  public synchronized SparkSession session() {
    if (session == null) {
      OPEN.put(id, this);
      SparkSession own = newSession(engine);
      // These settings would stage a commit or send it to a branch, where the table's readers do
      // not see it.
      List.of("spark.wap.id", "spark.wap.branch").forEach(own.conf()::unset);
      // These would make a scan of chosen data files read them all.
      List.of(SparkSQLProperties.DATA_PLANNING_MODE, SparkSQLProperties.DELETE_PLANNING_MODE)
          .forEach(own.conf()::unset);
      // Snowflake and Athena write Parquet encodings that Iceberg before 1.11 reads only row by
      // row.
      if (Libraries.isOlder(Libraries.iceberg(), "1.11.0")
          && own.conf().getOption(VECTORIZED_READS).isEmpty()) {
        own.conf().set(VECTORIZED_READS, "false");
      }
      String prefix = "spark.sql.catalog." + CATALOG;
      own.conf().set(prefix, GuardedSparkCatalog.class.getName());
      own.conf().set(prefix + "." + GuardedSparkCatalog.NAMESPACE_ID, id);
      own.conf().set(prefix + ".cache-enabled", "false");
      own.conf().set("spark.sql.defaultCatalog", CATALOG);
      session = own;
    }
    // Iceberg's actions find their settings through the calling thread's active session.
    SparkSession.setActiveSession(session);
    return session;
  }

  /**
   * Runs an action during which Spark resolves the table's name to the given object. Spark then
   * sees the pinned snapshot and schema, and commits through that object's operations.
   *
   * @param action receives the table's name, quoted for Spark SQL
   */
  public <T> T withTable(String name, BaseTable table, Function<String, T> action) {
    return withBoundedTable(name, new BoundedTable(table, taskMemory(), false), action);
  }

  /**
   * Runs an action like {@link #withTable}, for a caller that has built the {@link BoundedTable}
   * itself.
   */
  public <T> T withBoundedTable(String name, BoundedTable table, Function<String, T> action) {
    overrides.put(namespace.identifier(name), table);
    try {
      return action.apply(qualified(name));
    } finally {
      overrides.remove(namespace.identifier(name));
    }
  }

  /**
   * Runs a write during which Spark resolves the table's name to a table of firn's own, and not to
   * Iceberg's.
   *
   * @param write receives the table's name, quoted for Spark SQL
   */
  public void withSparkTable(String name, SupportsWrite table, Consumer<String> write) {
    sparkTables.put(name, table);
    try {
      write.accept(qualified(name));
    } finally {
      sparkTables.remove(name);
    }
  }

  @Nullable SupportsWrite sparkTable(String name) {
    return sparkTables.get(name);
  }

  private String qualified(String name) {
    return Stream.of(CATALOG, namespace.namespace(), name)
        .map(SparkNamespace::quote)
        .collect(joining("."));
  }

  /** Appends a writer's rows to its table, or overwrites the table with them. */
  public static void write(DataFrameWriterV2<Row> writer, boolean overwrite) {
    try {
      if (overwrite) {
        writer.overwrite(functions.lit(true));
      } else {
        writer.append();
      }
    } catch (Exception e) {
      // Scala throws checked exceptions that it does not declare.
      throw Failure.unchecked(e);
    }
  }

  public static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  /** Returns any text as a string literal of Spark SQL. */
  public static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  /**
   * Returns the catalog that Spark uses. Its loadTable returns the object given to {@link
   * #withTable} while that call runs, and otherwise the stored table, wrapped so that a failed
   * commit is checked against the table's history before it is retried.
   */
  Catalog catalog() {
    Catalog real = namespace.catalog();
    Class<?>[] roles =
        Stream.of(Catalog.class, SupportsNamespaces.class, ViewCatalog.class)
            .filter(role -> role.isInstance(real))
            .toArray(Class<?>[]::new);
    return (Catalog)
        Proxy.newProxyInstance(
            Catalog.class.getClassLoader(),
            roles,
            (self, method, arguments) -> {
              boolean loading = method.getName().equals("loadTable");
              Table override = loading ? overrides.get((TableIdentifier) arguments[0]) : null;
              if (override != null) {
                return override;
              }
              Object result = Proxies.forward(real, method, arguments);
              return loading && result instanceof BaseTable table
                  ? CatalogNamespace.withVerifiedCommits(table)
                  : result;
            });
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }
}
