package dev.firn.sync;

import dev.firn.job.ReadSettings;
import dev.firn.read.BatchReader;
import dev.firn.schema.Spellings;
import dev.firn.schema.Target;
import dev.firn.source.FileStream;
import dev.firn.source.SourceFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Reads a stream's files without a table, to learn what table they need. */
public final class Survey {
  private Survey() {}

  public static Findings run(
      BatchReader reader,
      FileStream stream,
      List<SourceFile> files,
      Spellings remembered,
      SyncListener listener) {
    ReadSettings settings = stream.settings().reading();
    Findings findings =
        new Findings(Target.withoutTable(remembered, settings.values()), settings.limits());
    Deque<SourceFile> queue = new ArrayDeque<>(files);
    while (!queue.isEmpty()) {
      List<SourceFile> batch = Backlog.take(queue, stream.settings());
      Target target = Target.withoutTable(findings.draft().spellings(), settings.values());
      listener.started(stream.name(), SyncListener.Pass.SURVEYING, batch.size());
      findings.add(
          batch,
          reader.survey(batch, settings, target, read -> listener.advanced(stream.name(), read)));
    }
    return findings;
  }
}
