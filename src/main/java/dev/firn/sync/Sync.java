package dev.firn.sync;

import dev.firn.catalog.Lake;
import dev.firn.cursor.CursorTable;
import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.read.BatchReader;
import dev.firn.source.FileStream;
import dev.firn.source.Source;
import dev.firn.write.SparkLake;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/** One run: loads streams side by side. One stream's failure does not stop the others. */
public final class Sync {
  /** Enough to keep Spark busy while other streams list and commit. */
  private static final int STREAMS_AT_ONCE = 8;

  /** What the streams of a run share. */
  record Context(
      Source source,
      SparkLake spark,
      BatchReader reader,
      CursorTable cursor,
      SyncOptions options,
      SyncListener listener) {
    Lake lake() {
      return spark.lake();
    }
  }

  private final Context context;

  public Sync(Job job, Source source, SparkLake spark, SyncOptions options, SyncListener listener) {
    this.context =
        new Context(
            source,
            spark,
            new BatchReader(spark::session, job.source()),
            new CursorTable(spark.lake()),
            options,
            listener);
  }

  public List<StreamSummary> run(List<FileStream> streams) throws InterruptedException {
    // Streams that share a table take turns, or each would overtake the other.
    List<Callable<List<StreamSummary>>> tables =
        streams.stream()
            .collect(
                Collectors.groupingBy(FileStream::table, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .<Callable<List<StreamSummary>>>map(
                group ->
                    () ->
                        group.stream()
                            .map(stream -> new StreamSync(context, stream).run())
                            .toList())
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(STREAMS_AT_ONCE);
    try {
      List<StreamSummary> summaries = new ArrayList<>();
      for (Future<List<StreamSummary>> table : threads.invokeAll(tables)) {
        summaries.addAll(table.get());
      }
      summaries.sort(Comparator.comparing(StreamSummary::stream));
      return summaries;
    } catch (ExecutionException e) {
      throw Failure.of(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
