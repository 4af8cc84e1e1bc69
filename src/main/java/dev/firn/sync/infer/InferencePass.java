package dev.firn.sync.infer;

import static java.util.Objects.requireNonNull;

import dev.firn.format.FileReport;
import dev.firn.format.carry.CarriedFields;
import dev.firn.format.tabular.HeaderDetector;
import dev.firn.job.ReadSettings;
import dev.firn.read.InferenceReader;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.FileStream;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.report.SyncListener;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
   * @param known reports that were made against {@code start}, of bad files or of files in the
   *     first batch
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
    Map<SourceFile, HoldReason> withoutLists = new LinkedHashMap<>();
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
      for (SourceFile file : batch) {
        if (reports.get(file) instanceof FileReport.Read read) {
          CarriedFields.suspicionIn(read.notes()).ifPresent(why -> withoutLists.put(file, why));
        }
      }
    }
    Map<SourceFile, HoldReason> held = findings.rows() == 0 ? withoutLists : new LinkedHashMap<>();
    findings.filesMissingHeader().forEach(file -> held.put(file, HeaderDetector.MISSING_HEADER));
    if (held.isEmpty() || !start.tableColumns().isEmpty()) {
      return findings;
    }
    // These files are held because of what the others have or lack, such as a header. They must
    // neither add columns nor count as empty, so infer again without them.
    List<SourceFile> others = files.stream().filter(file -> !held.containsKey(file)).toList();
    BatchFindings ofOthers =
        run(reader, stream, others, start, FileReport.onlyBad(known), listener);
    held.forEach(ofOthers::hold);
    return ofOthers;
  }
}
