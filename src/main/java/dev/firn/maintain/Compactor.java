package dev.firn.maintain;

import dev.firn.job.Failure;
import dev.firn.source.FileStream;
import dev.firn.source.Streams;
import dev.firn.write.SparkLake;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.apache.iceberg.spark.actions.SparkActions;
import org.jspecify.annotations.Nullable;

/** Merges a table's small data files with Iceberg's rewrite_data_files, then its manifests. */
public final class Compactor {

  /** What came of compacting one table. */
  public record Result(
      String table,
      int filesRewritten,
      int filesAdded,
      long bytesRewritten,
      @Nullable Failure failure) {}

  private final SparkLake spark;

  public Compactor(SparkLake spark) {
    this.spark = spark;
  }

  /**
   * Compacts the streams' tables that exist, then the cursor table. One failure does not stop the
   * rest.
   */
  public List<Result> compact(List<FileStream> streams, Consumer<String> starting) {
    return Stream.concat(streams.stream().map(FileStream::table), Stream.of(Streams.CURSOR_TABLE))
        .distinct()
        .flatMap(table -> compact(table, starting).stream())
        .toList();
  }

  private Optional<Result> compact(String name, Consumer<String> starting) {
    try {
      return spark
          .lake()
          .load(name)
          .map(
              table -> {
                starting.accept(name);
                return rewrite(name, table);
              });
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      return Optional.of(new Result(name, 0, 0, 0, spark.lake().explain(e)));
    }
  }

  private Result rewrite(String name, Table table) {
    // Iceberg would wait for five small files, but someone has asked for this now.
    RewriteDataFiles.Result result =
        SparkActions.get(spark.session())
            .rewriteDataFiles(table)
            .option("min-input-files", "2")
            .execute();
    Snapshot head = table.currentSnapshot();
    if (!spark.lake().compactsManifests()
        && head != null
        && result.rewrittenDataFilesCount() > 0
        && head.dataManifests(table.io()).size() > 1) {
      table.rewriteManifests().clusterBy(file -> 0).commit();
    }
    return new Result(
        name,
        result.rewrittenDataFilesCount(),
        result.addedDataFilesCount(),
        result.rewrittenBytesCount(),
        null);
  }
}
