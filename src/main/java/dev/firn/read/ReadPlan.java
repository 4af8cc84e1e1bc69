package dev.firn.read;

import dev.firn.job.ReadSettings;
import dev.firn.job.SourceSettings;
import dev.firn.read.expression.RowProgram;
import dev.firn.read.spark.SparkFile;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.UpsertSettings;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the driver sends to each task of a batch, apart from the list of files that the
 * task reads (its {@link Split}). The source's credentials travel in this record, and not in
 * Spark's settings.
 *
 * @param program the stream's compiled SQL expressions, such as {@code computed} and {@code where},
 *     or null to return the rows as they are read
 * @param allOrNothing true if the rows will be written to a table. In that case, a single file that
 *     is bad or does not fit the schema prevents the batch's commit, and the batch has to be
 *     planned again.
 * @param largestRow the size in bytes above which a row causes its file to be held
 * @param taskMemory the heap that each task has, in bytes
 * @param withoutTable if the target's columns are a guess, the schema to infer against at the same
 *     time; otherwise null
 * @param sparkFiles under {@code reader: spark}, the plan for each file by its URL
 */
record ReadPlan(
    SourceSettings source,
    ReadSettings settings,
    TargetSchema target,
    BatchStamp stamp,
    @Nullable RowProgram program,
    boolean allOrNothing,
    long largestRow,
    long taskMemory,
    @Nullable TargetSchema withoutTable,
    Map<String, SparkFile> sparkFiles)
    implements Serializable {
  ReadPlan withSparkFiles(Map<String, SparkFile> files) {
    return new ReadPlan(
        source,
        settings,
        target,
        stamp,
        program,
        allOrNothing,
        largestRow,
        taskMemory,
        withoutTable,
        files);
  }

  /**
   * Returns the positions of the upsert's key columns in an output row. The array is empty if the
   * stream is not an upsert, or if the rows will not be written to a table.
   */
  int[] keyPositions() {
    UpsertSettings upsert = target.projection().upsert();
    return upsert == null || !allOrNothing
        ? new int[0]
        : upsert.key().stream()
            .mapToInt(name -> columns().indexOf(target.tableColumn(name).orElseThrow()))
            .toArray();
  }

  boolean checksRowSizes() {
    return largestRow < Long.MAX_VALUE;
  }

  /**
   * Returns the columns of the rows that a task outputs, after any expressions have been applied.
   */
  List<NestedField> columns() {
    return program == null ? target.columns() : target.tableColumns();
  }
}
