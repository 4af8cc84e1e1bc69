package dev.firn.catalog;

import dev.firn.job.Destination;
import dev.firn.job.Failure;
import java.io.Closeable;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;

/** The job's namespace in its catalog. Safe to share between threads. */
public final class Lake implements AutoCloseable {
  private final Destination destination;
  private final Catalog catalog;
  private final Namespace namespace;

  private Lake(Destination destination, Catalog catalog, String namespace) {
    this.destination = destination;
    this.catalog = catalog;
    this.namespace = Namespace.of(namespace);
  }

  /** Connects and signs in. */
  public static Lake open(Destination destination, String namespace) {
    try {
      return new Lake(destination, Catalogs.open(destination), namespace);
    } catch (RuntimeException e) {
      throw CatalogFailures.ofOpening(destination, e);
    }
  }

  public Catalog catalog() {
    return catalog;
  }

  public String namespace() {
    return namespace.level(0);
  }

  public TableIdentifier identifier(String table) {
    return TableIdentifier.of(namespace, table);
  }

  /** The table as it is now, with freshly vended credentials. */
  public Optional<LakeTable> load(String table) {
    try {
      // Iceberg would take a missing table named history or files for a metadata table, and ask for
      // its parent at a malformed address.
      if (MetadataTableType.from(table) != null
          && !catalog.listTables(namespace).contains(identifier(table))) {
        return Optional.empty();
      }
      return Optional.of(careful(catalog.loadTable(identifier(table))));
    } catch (NoSuchTableException | NoSuchNamespaceException absent) {
      return Optional.empty();
    }
  }

  /**
   * Creates a table, and the namespace if need be. It sends no location and does not stage the
   * creation, as Horizon refuses both.
   *
   * @throws AlreadyExistsException if another run was first
   */
  public synchronized LakeTable create(String table, Schema schema) {
    createNamespace();
    try {
      return careful(
          catalog
              .buildTable(identifier(table), schema)
              .withProperties(LakeTable.statistics(schema))
              .create());
    } catch (RuntimeException e) {
      // Catalogs report a lost race in many ways, and a lost reply looks like a failure too.
      if (load(table).isPresent()) {
        throw new AlreadyExistsException(e, "The table %s was created meanwhile", table);
      }
      throw e;
    }
  }

  /** Returns whether the namespace was missing. */
  public boolean createNamespace() {
    SupportsNamespaces namespaces = (SupportsNamespaces) catalog;
    if (namespaces.namespaceExists(namespace)) {
      return false;
    }
    try {
      namespaces.createNamespace(namespace);
      return true;
    } catch (RuntimeException e) {
      if (namespaces.namespaceExists(namespace)) {
        return false;
      }
      throw e;
    }
  }

  public void dropNamespaceIfEmpty() {
    try {
      ((SupportsNamespaces) catalog).dropNamespace(namespace);
    } catch (NamespaceNotEmptyException | RESTException inUseOrNotAllowed) {
      // An empty namespace that stays does no harm.
    }
  }

  /** Drops a table, with its files where the catalog allows that. */
  public void drop(String table) {
    try {
      catalog.dropTable(identifier(table), true);
    } catch (ForbiddenException | BadRequestException purgeRefused) {
      catalog.dropTable(identifier(table), false);
    }
  }

  /** The same table, whose commits are safe against lost and repeated requests. */
  public static LakeTable careful(Table table) {
    return new LakeTable(
        new CarefulOperations(((HasTableOperations) table).operations()), table.name());
  }

  /** The cause and the fix of a failure that came up while using this catalog. */
  public Failure explain(Throwable thrown) {
    return CatalogFailures.ofUsing(destination, namespace(), thrown);
  }

  /** How Snowflake SQL must name a table, if that is where the tables are. */
  public Optional<String> snowflakeName(String table) {
    return destination instanceof Destination.Horizon horizon
        ? Optional.of(SnowflakeSql.name(horizon.database(), namespace(), table))
        : Optional.empty();
  }

  /** Snowflake compacts the manifests of its tables itself. */
  public boolean compactsManifests() {
    return destination instanceof Destination.Horizon;
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      IOUtils.closeQuietly(closeable);
    }
  }
}
