package dev.firn.write;

import java.util.List;

/**
 * What an upsert must know of a table's earlier batches, beyond the rows that they have left.
 *
 * @param deletes the loads whose tombstones count for this batch
 * @param voided the loads with tombstones of the files that the batch replaces
 * @param files the order of files whose rows tie in {@code order_by}
 */
public record UpsertHistory(
    List<DeletedKeys.Load> deletes, List<DeletedKeys.Load> voided, FileOrder files) {
  /** The history for a write that is no upsert, or that overwrites its table. */
  public static final UpsertHistory NONE =
      new UpsertHistory(List.of(), List.of(), FileOrder.BY_BATCH);
}
