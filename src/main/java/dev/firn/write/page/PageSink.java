package dev.firn.write.page;

import dev.firn.read.RowSink;
import dev.firn.write.parquet.DataFileSettings;
import dev.firn.write.parquet.PageWriter;
import java.io.IOException;

/** Passes a task's vectors straight to the page writer, when firn runs without Spark. */
record PageSink(DataFileSettings settings) implements RowSink<TaskOutput> {
  @Override
  public TaskOutput consume(Rows rows) throws IOException {
    try (PageWriter writer = new PageWriter(settings)) {
      int group = 0;
      for (int count = rows.next(); count > 0; count = rows.next()) {
        if (rows.group() != group) {
          group = rows.group();
          writer.startNewFiles();
        }
        if (!writer.write(rows.vectors(), count)) {
          return TaskOutput.SCATTERED;
        }
      }
      return new TaskOutput(writer.finish(), false);
    }
  }
}
