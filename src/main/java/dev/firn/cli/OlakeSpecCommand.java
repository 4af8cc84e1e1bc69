package dev.firn.cli;

import dev.firn.config.OlakeSpec;
import dev.firn.job.Failure;
import picocli.CommandLine.Command;

@Command(name = "spec", description = "Print the keys of OLake's source.json or destination.json.")
final class OlakeSpecCommand extends OlakeCommand {
  OlakeSpecCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  ExitCode runChecked() {
    if (destinationType != null && !destinationType.equalsIgnoreCase("iceberg")) {
      throw Failure.needsPerson("--destination-type can only be iceberg in firn.");
    }
    console.printJson(OlakeSpec.of(destinationType != null));
    return ExitCode.DONE;
  }
}
