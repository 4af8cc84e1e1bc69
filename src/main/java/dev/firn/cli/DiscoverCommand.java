package dev.firn.cli;

import dev.firn.inspect.Discovery;
import dev.firn.job.Job;
import dev.firn.read.BatchReader;
import dev.firn.source.Source;
import dev.firn.source.Streams;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "discover", description = "List the streams with their files, columns and types.")
final class DiscoverCommand extends JobCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "JOB.yaml",
      description = "The job file. With --source none is needed.")
  private @Nullable String file;

  DiscoverCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  @Nullable String jobFile() {
    return file;
  }

  @Override
  ExitCode run(Job job) {
    try (Source source = Source.open(job.source())) {
      Streams streams = findStreams(job, source);
      BatchReader reader = new BatchReader(surroundings.spark(), job.source());
      List<Discovery> found;
      try (Progress progress = progress()) {
        found =
            streams.all().stream()
                .map(stream -> Discovery.of(source, reader, stream, progress))
                .toList();
      }
      if (json) {
        console.printJson(JsonViews.discover(source.url(), found, streams.warnings()));
      } else {
        new TextViews(console).discover(found);
      }
      return ExitCode.DONE;
    }
  }
}
