package dev.firn.write.page;

import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * The table that firn's SparkCatalog gives Spark for the length of one {@code writeTo}, so that the
 * page writer writes the rows. At any other time the catalog gives Iceberg's own table, which reads
 * and the procedures need.
 */
final class PageTable implements SupportsWrite {
  /**
   * The size of the shuffled rows that one task should get. They take about twice the space of
   * their data files.
   */
  private static final long SHUFFLED_BYTES = 256L << 20;

  private final String name;
  private final PageDataWriter.Factory writers;
  private final boolean shuffles;
  private final Consumer<TaskOutput> onTask;
  private final Runnable onCommit;

  /**
   * Creates the table for one write.
   *
   * @param shuffles whether Spark brings each partition's rows together in one task
   * @param onTask is called on the driver with the output of each task
   * @param onCommit is called on the driver when all tasks have succeeded
   */
  PageTable(
      String name,
      PageDataWriter.Factory writers,
      boolean shuffles,
      Consumer<TaskOutput> onTask,
      Runnable onCommit) {
    this.name = name;
    this.writers = writers;
    this.shuffles = shuffles;
    this.onTask = onTask;
    this.onCommit = onCommit;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return SparkSchemaUtil.convert(writers.settings().schema());
  }

  @Override
  public Transform[] partitioning() {
    return Spark3Util.toTransforms(writers.settings().spec());
  }

  /**
   * Accepts any schema, because the rows already have the table's columns, and Spark would match
   * them by name.
   */
  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_WRITE, TableCapability.TRUNCATE, TableCapability.ACCEPT_ANY_SCHEMA);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (!DataType.equalsIgnoreNullability(info.schema(), writers.rowSchema())) {
      throw new IllegalStateException(
          "The rows are %s, but %s needs %s".formatted(info.schema(), name, writers.rowSchema()));
    }
    return new Builder();
  }

  private final class Builder implements SupportsTruncate {
    /** Changes nothing, because {@code onCommit} knows whether it overwrites the table. */
    @Override
    public WriteBuilder truncate() {
      return this;
    }

    @Override
    public Write build() {
      return new PageBatchWrite();
    }
  }

  private final class PageBatchWrite implements RequiresDistributionAndOrdering, BatchWrite {
    @Override
    public Distribution requiredDistribution() {
      return shuffles ? Distributions.clustered(partitioning()) : Distributions.unspecified();
    }

    @Override
    public boolean distributionStrictlyRequired() {
      return false;
    }

    @Override
    public long advisoryPartitionSizeInBytes() {
      return shuffles ? SHUFFLED_BYTES : 0;
    }

    @Override
    public SortOrder[] requiredOrdering() {
      return Stream.of(partitioning())
          .filter(field -> writers.settings().sorted())
          .map(field -> Expressions.sort(field, SortDirection.ASCENDING))
          .toArray(SortOrder[]::new);
    }

    @Override
    public BatchWrite toBatch() {
      return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      return writers;
    }

    /**
     * Attempts at one task write files of different names, and only one attempt's are committed.
     */
    @Override
    public boolean useCommitCoordinator() {
      return false;
    }

    @Override
    public void onDataWriterCommit(WriterCommitMessage message) {
      onTask.accept(((PageDataWriter.Message) message).output());
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
      onCommit.run();
    }

    /**
     * Leaves the files to the caller of the write, which knows whether a commit may have succeeded.
     */
    @Override
    public void abort(WriterCommitMessage[] messages) {}

    @Override
    public String toString() {
      return "firn page writer for " + name;
    }
  }
}
