package dev.firn.read.task;

import static java.util.Objects.requireNonNull;

import dev.firn.format.split.FileSlice;
import dev.firn.format.split.SliceLines;
import dev.firn.job.ReadSettings;
import dev.firn.job.SourceSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.source.Sources;
import dev.firn.source.spi.Source;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the lines of one slice of a large file, so that the later slices can number theirs. */
public record LineCountTask(SourceSettings source, ReadSettings settings, TargetSchema target)
    implements TaskRunner.Task<FileSlice, LineCountTask.Count> {
  public record Count(FileSlice slice, long lines) implements Serializable {}

  /** Returns a batch's slices with their {@link SliceLines}. Only slices of text need a task. */
  public List<FileSlice> withLines(List<FileSlice> slices, TaskRunner runner) {
    List<FileSlice> toCount =
        slices.stream().filter(slice -> SliceLines.mustCount(slice, settings)).toList();
    if (toCount.isEmpty()) {
      return slices;
    }
    Map<FileSlice, Long> counts = new HashMap<>();
    runner.run(toCount, this, count -> counts.put(count.slice(), count.lines()));
    return SliceLines.addTo(slices, settings, slice -> requireNonNull(counts.get(slice)));
  }

  @Override
  public Count run(FileSlice slice) {
    try (Source opened = Sources.open(source)) {
      return new Count(slice, SliceLines.count(opened, slice, settings, target));
    }
  }
}
