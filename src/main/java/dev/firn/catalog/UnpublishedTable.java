package dev.firn.catalog;

import dev.firn.job.Destination;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * A new table that has storage for data files, but does not yet exist under its name. {@link
 * #publish} creates it, empty, in one step that fails if the name is taken. No other run can see or
 * write the table before that, so giving it up needs no agreement with other runs.
 *
 * <p>Most catalogs offer this as a staged create. Horizon does not, so there the table is created
 * under a scratch name and renamed. A scratch table never has a snapshot, and its name is never
 * used again, so any run may drop one.
 */
public final class UnpublishedTable implements AutoCloseable {
  private static final int LONGEST_NAME_IN_SCRATCH = 200;

  private final CatalogNamespace namespace;
  private final String name;
  private final Operations operations;
  private final Runnable publication;
  private final @Nullable String scratchName;

  private UnpublishedTable(
      CatalogNamespace namespace,
      String name,
      TableOperations unpublished,
      Runnable publication,
      @Nullable String scratchName) {
    this.namespace = namespace;
    this.name = name;
    this.operations = new Operations(unpublished);
    this.publication = publication;
    this.scratchName = scratchName;
  }

  /**
   * Returns whether the catalog may offer such tables. S3 Tables has no staged create, and firn's
   * policies for it allow no rename.
   */
  public static boolean isOfferedBy(CatalogNamespace namespace) {
    return !namespace.isDryRun() && !(namespace.destination() instanceof Destination.S3Tables);
  }

  /** Prepares a table like {@link CatalogNamespace#create}. The namespace must exist. */
  public static UnpublishedTable prepare(
      CatalogNamespace namespace,
      String name,
      Schema schema,
      PartitionSpec partitioning,
      Map<String, String> properties) {
    if (needsScratchTables(namespace)) {
      dropScratchTables(namespace, name);
      String scratch = scratchPrefix(name) + UUID.randomUUID().toString().substring(0, 8);
      return new UnpublishedTable(
          namespace,
          name,
          namespace.create(scratch, schema, partitioning, properties).operations(),
          () ->
              namespace
                  .catalog()
                  .renameTable(namespace.identifier(scratch), namespace.identifier(name)),
          scratch);
    }
    Map<String, String> withStatistics = new HashMap<>(properties);
    withStatistics.putAll(CatalogTable.statisticsProperties(schema));
    Transaction create =
        namespace
            .catalog()
            .buildTable(namespace.identifier(name), schema)
            .withPartitionSpec(partitioning)
            .withProperties(withStatistics)
            .createTransaction();
    return new UnpublishedTable(
        namespace,
        name,
        ((HasTableOperations) create.table()).operations(),
        create::commitTransaction,
        null);
  }

  private static boolean needsScratchTables(CatalogNamespace namespace) {
    return namespace.destination() instanceof Destination.Horizon;
  }

  /**
   * Includes the table's name, because Horizon names a table's folder when it creates the table.
   */
  private static String scratchPrefix(String name) {
    return "firn_new_" + StringUtils.left(name, LONGEST_NAME_IN_SCRATCH) + "_";
  }

  /**
   * Drops the scratch tables that were made for a table, such as those of a run that died. A run
   * that is still writing to one goes on without it. A failure is ignored.
   */
  public static void dropScratchTables(CatalogNamespace namespace, String name) {
    if (!needsScratchTables(namespace) || namespace.isDryRun()) {
      return;
    }
    Pattern scratch = Pattern.compile(Pattern.quote(scratchPrefix(name)) + "[0-9a-f]{8}");
    try {
      namespace.catalog().listTables(namespace.identifier(name).namespace()).stream()
          .map(TableIdentifier::name)
          .filter(scratch.asMatchPredicate())
          .filter(table -> namespace.load(table).filter(UnpublishedTable::isEmpty).isPresent())
          .forEach(table -> namespace.drop(table, true));
    } catch (RuntimeException leftBehind) {
      // An empty table does no harm.
    }
  }

  private static boolean isEmpty(CatalogTable table) {
    return table.currentSnapshot() == null;
  }

  /** Returns the table. It takes commits only after {@link #publish}. */
  public CatalogTable table() {
    return new CatalogTable(
        operations,
        namespace.catalog().name() + "." + namespace.identifier(name),
        namespace.rules());
  }

  /**
   * Makes the table exist under its name, and returns it. Returns empty if the catalog did not
   * create it.
   *
   * @throws AlreadyExistsException if another table has the name
   */
  public Optional<CatalogTable> publish() {
    try {
      publication.run();
    } catch (RuntimeException maybeOnlyTheReplyWasLost) {
      // Loading the table shows what happened.
    }
    Optional<CatalogTable> loaded = namespace.load(name);
    if (loaded.isPresent()) {
      TableMetadata now = loaded.get().operations().current();
      if (!now.uuid().equals(operations.unpublished.uuid())
          || !now.location().equals(operations.unpublished.location())) {
        throw new AlreadyExistsException("The table %s was created meanwhile", name);
      }
      operations.published = loaded.get().operations();
    }
    return loaded;
  }

  /** Gives the table up, unless it was published. */
  @Override
  public void close() {
    if (scratchName != null && operations.published == null) {
      try {
        namespace.drop(scratchName, true);
      } catch (RuntimeException leftBehind) {
        // It is dropped again when the real table is created.
      }
    }
  }

  /** Shows the unpublished table until there is a published one. */
  private static final class Operations extends ForwardingOperations {
    private final TableMetadata unpublished;
    private volatile @Nullable TableOperations published;

    Operations(TableOperations beforePublication) {
      super(beforePublication);
      this.unpublished = beforePublication.current();
    }

    private TableOperations now() {
      TableOperations real = published;
      return real == null ? delegate : real;
    }

    @Override
    public TableMetadata current() {
      return published == null ? unpublished : now().current();
    }

    @Override
    public TableMetadata refresh() {
      return published == null ? unpublished : now().refresh();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata updated) {
      if (published == null || base.equals(unpublished)) {
        // Iceberg then builds the commit again, on the published table.
        throw new CommitFailedException("The commit was built before the table was created");
      }
      now().commit(base, updated);
    }

    @Override
    public FileIO io() {
      return now().io();
    }

    @Override
    public EncryptionManager encryption() {
      return now().encryption();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return now().metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
      return now().locationProvider();
    }

    @Override
    public boolean requireStrictCleanup() {
      return now().requireStrictCleanup();
    }
  }
}
