package dev.firn.sync.batch;

import dev.firn.schema.ColumnChange;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.SourceFile;
import dev.firn.write.commit.PinnedTable;
import java.util.List;

/**
 * The single step that one iteration of a sync takes for its batch. {@link BatchLoader#plan}
 * chooses the step.
 */
public sealed interface NextStep {
  /** No file is left to load. */
  record Done() implements NextStep {}

  /** Files are left, but the process was asked to stop. */
  record Stop() implements NextStep {}

  /**
   * Infer the schema from all pending files, and create the table. A large batch may be loaded by
   * the same read.
   */
  record CreateTable(List<SourceFile> batch) implements NextStep {}

  /** Add missing metadata columns, or add or widen the columns that the job's settings need. */
  record ChangeSchema(PinnedTable pinned, List<ColumnChange> changes) implements NextStep {}

  /** Read the batch without writing it, to infer the type of a column that a setting names. */
  record InferTypes(PinnedTable pinned, TargetSchema target, List<SourceFile> batch)
      implements NextStep {}

  /** Read the batch, write its rows, commit them, and record its files in the cursor. */
  record Write(PinnedTable pinned, TargetSchema target, List<SourceFile> batch)
      implements NextStep {}
}
