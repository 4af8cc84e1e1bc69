package dev.firn.sync.infer;

import static java.util.Objects.requireNonNull;

import dev.firn.format.FileReport;
import dev.firn.format.tabular.HeaderDetector;
import dev.firn.job.ReadSettings;
import dev.firn.read.InferenceReader;
import dev.firn.schema.TargetSchema;
import dev.firn.source.FileStream;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.report.SyncListener;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads a stream's files without writing any rows, to infer the columns and types that they need.
 */
public final class InferencePass {
  private InferencePass() {}

  public static BatchFindings run(
      InferenceReader reader,
      FileStream stream,
      List<SourceFile> files,
      TargetSchema start,
      SyncListener listener) {
    return run(reader, stream, files, start, Map.of(), listener);
  }

  /**
   * Does the same, but does not read the files that already have a report.
   *
   * @param known reports that were made against {@code start}, all of files in the first batch
   */
  public static BatchFindings run(
      InferenceReader reader,
      FileStream stream,
      List<SourceFile> files,
      TargetSchema start,
      Map<SourceFile, FileReport> known,
      SyncListener listener) {
    ReadSettings settings = stream.settings().reading();
    BatchFindings findings = new BatchFindings(start, settings.limits());
    Deque<SourceFile> queue = new ArrayDeque<>(files);
    while (!queue.isEmpty()) {
      List<SourceFile> batch =
          SourceFile.takeBatch(
              queue, stream.settings().maxBatchFiles(), stream.settings().maxBatchBytes());
      TargetSchema target = start.withHeaderMapping(findings.draft().headerMapping());
      List<SourceFile> unread = batch.stream().filter(file -> !known.containsKey(file)).toList();
      Map<SourceFile, FileReport> reports = new HashMap<>(known);
      if (!unread.isEmpty()) {
        listener.started(stream.name(), SyncListener.Pass.PROFILING, unread.size());
        Iterator<FileReport> made =
            reader
                .profile(unread, settings, target, read -> listener.advanced(stream.name(), read))
                .iterator();
        unread.forEach(file -> reports.put(file, made.next()));
      }
      findings.add(batch, batch.stream().map(file -> requireNonNull(reports.get(file))).toList());
    }
    Set<SourceFile> headerless = findings.filesMissingHeader();
    if (headerless.isEmpty() || !start.tableColumns().isEmpty()) {
      return findings;
    }
    // A file that has no header, although other files do, is held. It must add no columns, so infer
    // again without it.
    List<SourceFile> others = files.stream().filter(file -> !headerless.contains(file)).toList();
    BatchFindings ofOthers = run(reader, stream, others, start, listener);
    headerless.forEach(file -> ofOthers.hold(file, HeaderDetector.MISSING_HEADER));
    return ofOthers;
  }
}
