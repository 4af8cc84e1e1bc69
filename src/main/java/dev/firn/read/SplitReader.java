package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.format.FileRows;
import dev.firn.source.Source;
import dev.firn.source.SourceFile;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/** Reads the files of one task in turn, and reports on each. */
final class SplitReader implements PartitionReader<InternalRow> {

  record Factory(String reading, ReadPlan plan, Reports reports) implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition split) {
      return new SplitReader(this, (Split) split);
    }
  }

  private final Factory task;
  private final Split split;
  private final Source source;
  private final RowBuilder row;
  private final SurveyPool surveys = new SurveyPool();
  private @Nullable FileRows current;
  private int done;

  /** Once one file is unfit the gate will refuse the batch, so writing more would be wasted. */
  private boolean doomed;

  private SplitReader(Factory task, Split split) {
    this.task = task;
    this.split = split;
    this.source = Source.open(task.plan().source());
    this.row = new RowBuilder(task.plan().target(), task.plan().stamp());
  }

  @Override
  public boolean next() {
    while (done < split.files().size()) {
      if (current == null) {
        SourceFile file = split.files().get(done);
        current = new FileRows(source, file, task.plan().settings(), task.plan().target());
        row.startFile(file);
      }
      @Nullable Object[] values = current.next();
      if (values == null) {
        finishFile(current);
      } else if (!doomed) {
        row.fill(values);
        return true;
      }
    }
    return false;
  }

  private void finishFile(FileRows file) {
    FileReport report = file.report();
    file.close();
    current = null;
    doomed |= !(report instanceof FileReport.Read read && read.complete());
    int position = split.first() + done++;
    task.reports().add(Map.entry(position, surveys.share(report)));
    // In local mode the driver is right here, and need not wait for the task to end.
    Reading.find(task.reading()).ifPresent(reading -> reading.markFinished(position));
  }

  @Override
  public InternalRow get() {
    return row.row();
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
    }
    source.close();
  }
}
