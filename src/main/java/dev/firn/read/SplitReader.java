package dev.firn.read;

import static java.util.Objects.requireNonNull;

import dev.firn.format.FileReport;
import dev.firn.format.FileRows;
import dev.firn.job.Failure;
import dev.firn.source.Source;
import dev.firn.source.SourceFile;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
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

  private static final int MAX_QUOTED = 300;

  private final Factory task;
  private final Split split;
  private final Source source;
  private final RowBuilder row;
  private final SurveyPool surveys = new SurveyPool();
  private final Function<InternalRow, @Nullable InternalRow> program;
  private final int[] keyPositions;
  private @Nullable FileRows current;
  private @Nullable InternalRow result;
  private long kept;
  private int done;

  /** Once one file is unfit the gate will refuse the batch, so writing more would be wasted. */
  private boolean doomed;

  private SplitReader(Factory task, Split split) {
    this.task = task;
    this.split = split;
    this.source = Source.open(task.plan().source());
    this.row = new RowBuilder(task.plan().target(), task.plan().stamp());
    this.keyPositions = task.plan().keyPositions();
    RowProgram formulas = task.plan().program();
    this.program = formulas == null ? read -> read : formulas.start();
  }

  @Override
  public boolean next() {
    while (done < split.files().size()) {
      if (current == null) {
        SourceFile file = split.files().get(done);
        current = new FileRows(source, file, task.plan().settings(), task.plan().target());
        row.startFile(file);
        kept = 0;
      }
      @Nullable Object[] values = current.next();
      if (values == null) {
        finishFile(current);
      } else if (keep(current, values) && !doomed) {
        return true;
      }
    }
    return false;
  }

  /** Formulas run even in a doomed task, so that one pass finds every file that they fail on. */
  private boolean keep(FileRows file, @Nullable Object[] values) {
    try {
      row.fill(values);
    } catch (RuntimeException e) {
      file.reject(
          "A value of this row cannot be stored: %s. Mend the file, or give its column the type string."
              .formatted(StringUtils.abbreviate(Failure.rootMessage(e), MAX_QUOTED)));
      return false;
    }
    try {
      result = program.apply(row.row());
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      result = null;
      file.reject(
          "%s fails on this row: %s. Mend the file, or guard the formula, as with try_cast or try_divide."
              .formatted(
                  task.plan().target().choice().formulaSettings(),
                  StringUtils.abbreviate(firstSentence(e), MAX_QUOTED)));
    }
    if (result == null || !hasKey(file, result)) {
      return false;
    }
    kept++;
    return true;
  }

  private boolean hasKey(FileRows file, InternalRow finished) {
    for (int position : keyPositions) {
      if (finished.isNullAt(position)) {
        String column = task.plan().columns().get(position).name();
        file.reject(
            column,
            "This row has no value in %s, which the key needs (mode: upsert). Mend the file, or leave such rows out with where."
                .formatted(column));
        return false;
      }
    }
    return true;
  }

  /** Spark goes on to advise turning its checks off. */
  private static String firstSentence(Exception thrown) {
    return String.valueOf(thrown.getMessage()).split("\\. |\\n| SQLSTATE", 2)[0];
  }

  private void finishFile(FileRows file) {

    FileReport report = file.report();
    file.close();
    current = null;
    if (report instanceof FileReport.Read read && read.complete()) {
      report = read.withRows(kept);
    } else {
      doomed = task.plan().allOrNothing();
    }
    int position = split.first() + done++;
    task.reports().add(Map.entry(position, surveys.share(report)));
    // In local mode the driver is right here, and need not wait for the task to end.
    Reading.find(task.reading()).ifPresent(reading -> reading.markFinished(position));
  }

  @Override
  public InternalRow get() {
    return requireNonNull(result);
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
    }
    source.close();
  }
}
