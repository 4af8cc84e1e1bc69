package dev.firn.cli;

import dev.firn.catalog.Lake;
import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.maintain.Retype;
import dev.firn.schema.Fault;
import dev.firn.schema.TypeNames;
import dev.firn.source.Streams;
import dev.firn.write.SparkLake;
import org.apache.iceberg.types.Type;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "retype", description = "Give a column another type, keeping every value.")
final class RetypeCommand extends JobFileCommand {
  @Option(
      names = "--column",
      required = true,
      paramLabel = "NAME",
      description = "The column to change.")
  private String column = "";

  @Option(
      names = "--to",
      required = true,
      paramLabel = "TYPE",
      description = "One of " + TypeNames.CHOICES + ".")
  private String to = "";

  RetypeCommand(Surroundings surroundings) {
    super(surroundings);
  }

  @Override
  ExitCode run(Job job) {
    if (job.selected().size() != 1) {
      throw Failure.needsPerson("retype changes one table. Name its stream once, with --stream.");
    }
    Type type =
        TypeNames.parse(to)
            .orElseThrow(
                () ->
                    Failure.needsPerson(
                        "--to must be one of %s, not %s."
                            .formatted(TypeNames.CHOICES, Fault.quote(to))));
    String stream = job.selected().iterator().next();
    String table = Streams.tableName(job, stream);
    try (Lake lake = Lake.open(job);
        SparkLake spark = new SparkLake(surroundings.spark(), lake)) {
      String before =
          TypeNames.of(
              new Retype(spark, table, column, type, job.settingsOf(stream).reading().values())
                  .run());
      String after = TypeNames.of(type);
      if (json) {
        console.printJson(
            JsonViews.object(
                "namespace",
                job.namespace(),
                "table",
                table,
                "column",
                column,
                "from",
                before,
                "to",
                after));
      } else {
        console.print(
            before.equals(after)
                ? "%s: column %s is a %s already.".formatted(table, column, after)
                : "%s: column %s is now a %s, and was a %s. The next sync tries held files again."
                    .formatted(table, column, after, before));
      }
      return ExitCode.DONE;
    }
  }
}
