package dev.firn.cli;

import dev.firn.inspect.Check;
import dev.firn.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Try the source, the sign-in and write access.")
final class CheckCommand extends JobCommand {
  @Parameters(arity = "0..1", paramLabel = "JOB.yaml", description = JOB_FILE_HELP)
  private @Nullable String file;

  CheckCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  @Nullable String jobFile() {
    return file;
  }

  @Override
  ExitCode run(Job job) {
    List<Check.Line> lines = new ArrayList<>();
    Consumer<Check.Line> keep = lines::add;
    new Check(job, json ? keep : keep.andThen(new TextViews(console)::check)).run();
    if (json) {
      console.printJson(JsonViews.check(lines));
    }
    lines.stream().map(Check.Line::failure).filter(Objects::nonNull).forEach(this::trace);
    return ExitCode.worst(lines.stream().map(line -> ExitCode.of(line.failure())));
  }
}
