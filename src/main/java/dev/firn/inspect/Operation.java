package dev.firn.inspect;

import dev.firn.job.OnRewrite;
import dev.firn.job.StreamSettings;
import dev.firn.schema.rules.ErrorPolicy;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableProperties;

/**
 * The operations that firn may ask of a catalog. Each has the name that {@code check} prints for
 * it, and a description of what stops working if the catalog refuses it.
 */
enum Operation {
  APPEND("append", "nothing can be loaded"),
  ADD_COLUMN("add column", "a file with a new column is held"),
  MOVE_COLUMN(
      "move column",
      "new and retyped columns come last in their table, as they always do on Horizon, and every load still works"),
  WIDEN_COLUMN(
      "widen column",
      "a file that needs a column widened from int to long, from float to double or to a larger decimal is held"),
  /** Replaces a column with a new column of another type, which rewrites the table. */
  SWAP_COLUMN(
      "swap column",
      "a file that needs a column rewritten as another type is held, and retype stops with exit code 2"),
  MERGE(
      "merge",
      "mode: upsert, mode: history, on_rewrite: replace, --reload and unload stop with exit code 2"),
  OVERWRITE("overwrite", "a full refresh stops with exit code 2"),
  COMPACT(
      "compact",
      "the compact command, --compact and compact_after end with exit code 2, but loading still works"),
  EXPIRE(
      "expire",
      "old snapshots stay until the catalog removes them, and expire_snapshots ends with exit code 2"),
  PARTITION(
      "partition",
      "a stream with partition_by cannot create its table, and stops with exit code 2"),
  REPARTITION(
      "repartition",
      "a stream whose partition_by differs from its existing table stops with exit code 2"),
  PROPERTIES("properties", "a stream that sets table_properties stops with exit code 2"),
  CODEC(
      "codec",
      "a stream that names a codec under table_properties cannot create its table, and stops with exit code 2"),
  FORMAT_VERSION_3("format version 3", "no table can have a variant column");

  private final String subject;
  private final String consequence;

  Operation(String subject, String consequence) {
    this.subject = subject;
    this.consequence = consequence;
  }

  String subject() {
    return subject;
  }

  /**
   * Returns what stops working if the catalog refuses this operation, as a clause for a message.
   */
  String consequence() {
    return consequence;
  }

  /**
   * Returns whether a stream with these settings is certain to need this operation sooner or later.
   */
  boolean isNeededBy(StreamSettings stream) {
    Map<String, String> properties = stream.layout().properties();
    return switch (this) {
      case APPEND -> true;
      case ADD_COLUMN ->
          stream.reading().values().errorPolicy().onSchemaChange()
              != ErrorPolicy.OnSchemaChange.HOLD;
      case MERGE -> stream.upsert() != null || stream.onRewrite() == OnRewrite.REPLACE;
      case OVERWRITE -> stream.fullRefresh();
      case COMPACT -> stream.maintenance().compactAfter() != null;
      case EXPIRE -> stream.maintenance().expireSnapshots() != null;
      case PARTITION -> !stream.layout().partitions().isEmpty();
      case PROPERTIES -> !Set.of(TableProperties.FORMAT_VERSION).containsAll(properties.keySet());
      case CODEC -> properties.containsKey(TableProperties.PARQUET_COMPRESSION);
      case FORMAT_VERSION_3 -> "3".equals(properties.get(TableProperties.FORMAT_VERSION));
      case MOVE_COLUMN, WIDEN_COLUMN, SWAP_COLUMN, REPARTITION -> false;
    };
  }
}
