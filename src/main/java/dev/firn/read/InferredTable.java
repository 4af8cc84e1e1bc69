package dev.firn.read;

import dev.firn.diagnostics.Failure;
import dev.firn.format.FileReport;
import dev.firn.read.columnar.ColumnarReaderFactory;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Files whose columns have been inferred, as a table for a user's queries. Nothing checks the
 * files' reports after such a query, so a file that a sync would hold fails its task.
 */
public final class InferredTable implements SupportsRead, SupportsMetadataColumns {
  private final ReadPlan plan;
  private final List<Split> splits;

  /** The columns that a sync would write, with all its metadata columns. */
  private final StructType allColumns;

  InferredTable(ReadPlan plan, List<Split> splits) {
    this(plan, splits, SparkSchemaUtil.convert(new Schema(plan.columns())).asNullable());
  }

  private InferredTable(ReadPlan plan, List<Split> splits, StructType allColumns) {
    this.plan = plan;
    this.splits = splits;
    this.allColumns = allColumns;
  }

  /** Returns a copy in which the columns that are keys of {@code names} have other names. */
  public InferredTable renamed(Map<String, String> names) {
    StructType columns = new StructType();
    for (StructField column : allColumns.fields()) {
      columns = columns.add(names.getOrDefault(column.name(), column.name()), column.dataType());
    }
    return new InferredTable(plan, splits, columns);
  }

  /** Throws with the reason of the first of these files, if there are any. */
  public static void requireNoneHeld(Map<SourceFile, HoldReason> held) {
    if (held.isEmpty()) {
      return;
    }
    var first = Collections.min(held.entrySet(), Comparator.comparing(file -> file.getKey().url()));
    HoldReason reason = first.getValue();
    throw Failure.userError(
        "firn cannot read %s%s: %s%s"
            .formatted(
                first.getKey().url(),
                reason.line() == null ? "" : ", line " + reason.line(),
                DataFrameAdvice.of(reason),
                held.size() == 1
                    ? ""
                    : " %s cannot be read either."
                        .formatted(Words.count(held.size() - 1L, "other file"))));
  }

  /** Returns the failure for a file that is no longer the version that was listed. */
  public static Failure changed(SourceFile file) {
    return Failure.retryable(
        "%s was changed or deleted after firn listed it. Load the DataFrame again."
            .formatted(file.url()));
  }

  @Override
  public String name() {
    return "firn " + plan.source().url();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return columnsWhere(name -> !MetadataColumns.isStamped(name));
  }

  private StructType columnsWhere(Predicate<String> test) {
    return new StructType(
        Stream.of(allColumns.fields())
            .filter(column -> test.test(column.name()))
            .toArray(StructField[]::new));
  }

  /** Returns the metadata columns that describe a file. The others describe a load. */
  @Override
  public MetadataColumn[] metadataColumns() {
    return Stream.of(MetadataColumns.FILE, MetadataColumns.VERSION, MetadataColumns.FILE_TIME)
        .map(name -> new FileColumn(name, DataTypes.StringType))
        .toArray(MetadataColumn[]::new);
  }

  private record FileColumn(String name, DataType dataType) implements MetadataColumn {}

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  /** Returns a builder that hands Spark fewer columns if asked. The others are still checked. */
  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new SupportsPushDownRequiredColumns() {
      private StructType wanted = schema();

      @Override
      public void pruneColumns(StructType required) {
        wanted = columnsWhere(List.of(required.fieldNames())::contains);
      }

      @Override
      public Scan build() {
        List<Integer> positions =
            Stream.of(wanted.fieldNames()).map(allColumns::fieldIndex).toList();
        return new FileScan(wanted, splits, new Readers(plan, wanted, positions));
      }
    };
  }

  /** Creates the readers of the columns at some positions among a {@link SplitReader}'s. */
  private record Readers(ReadPlan plan, StructType schema, List<Integer> positions)
      implements ColumnarReaderFactory {
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      Split split = (Split) partition;
      SplitReader rows =
          new SplitReader(
              "",
              plan,
              split,
              (position, slice) ->
                  requireComplete(
                      split.slices().get(position - split.firstPosition()).file(), slice.report()));
      return ColumnarReaders.batchesOf(
          rows, schema, positions.stream().map(rows.vectors()::get).toList(), rows::next);
    }

    private static void requireComplete(SourceFile file, FileReport report) {
      if (report instanceof FileReport.Bad bad) {
        requireNoneHeld(Map.of(file, bad.holdReason()));
      } else if (!(report instanceof FileReport.Read read)) {
        throw changed(file);
      } else if (!read.complete() && read.rows() > 0) {
        HoldReason otherColumns =
            HoldReason.of(
                "Its columns do not agree with those of the other files. Read it by itself.");
        requireNoneHeld(Map.of(file, read.findings().firstMismatch().orElse(otherColumns)));
      }
    }

    /** Leaves out the plan, which has the storage's credentials. */
    @Override
    public String toString() {
      return "firn's readers";
    }
  }
}
