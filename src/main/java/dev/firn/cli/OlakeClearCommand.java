package dev.firn.cli;

import dev.firn.catalog.Lake;
import dev.firn.config.OlakeState;
import dev.firn.job.Job;
import dev.firn.source.Streams;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(name = "clear-destination", description = "Drop the tables of OLake's selected streams.")
final class OlakeClearCommand extends OlakeCommand {
  OlakeClearCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  ExitCode runChecked() {
    require(streams, "--streams");
    Job job =
        translate(files(null, require(destination, "--destination"), true), Optional.empty()).job();
    Optional<OlakeState> before = readState();
    List<String> tables =
        job.streams().keySet().stream()
            .map(stream -> Streams.tableName(job, stream))
            .distinct()
            .toList();
    List<String> dropped;
    try (Lake lake = Lake.open(job)) {
      try {
        dropped =
            tables.stream()
                .filter(table -> lake.load(table).isPresent() && lake.drop(table, false))
                .toList();
      } catch (RuntimeException e) {
        throw lake.explain(e);
      }
    }
    Map<String, Optional<Instant>> afresh =
        job.streams().keySet().stream()
            .collect(Collectors.toMap(stream -> stream, stream -> Optional.empty()));
    before.ifPresent(old -> save(output(require(state, "--state")), old.with(afresh)));
    if (json) {
      console.printJson(JsonViews.object("namespace", job.namespace(), "dropped", dropped));
    } else {
      console.print(
          dropped.isEmpty()
              ? "There was no table to drop in " + job.namespace() + "."
              : "Dropped %s from %s. The next sync loads every file again."
                  .formatted(String.join(", ", dropped), job.namespace()));
    }
    return ExitCode.DONE;
  }
}
