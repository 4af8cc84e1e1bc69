package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.bench.Workload.Setting;
import dev.firn.testing.FaultProxy;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A program whose load into Iceberg is timed. Each run uses a new warehouse, and the loaded rows
 * are checked afterwards.
 */
enum Contestant {
  /** The launcher, ./firn. */
  FIRN,
  /** The script on the launcher's jars. */
  SCRIPT,
  /** firn's jar under spark-submit. */
  SUBMITTED_FIRN,
  /** The script under spark-submit, with the libraries in firn's jar. */
  SUBMITTED_SCRIPT;

  /**
   * What one load cost.
   *
   * @param bytes the size of the first table's data files
   */
  record Cost(double seconds, long bytes) {}

  private static final Duration REQUEST_DELAY = Duration.ofMillis(30);

  private final Map<Workload, Cost> measured = new HashMap<>();

  /**
   * Returns the cost of the run with the median time. The result is cached, so parts that need the
   * same workload share one measurement.
   */
  Cost cost(Workload work) {
    return measured.computeIfAbsent(
        work,
        unused ->
            Stream.generate(() -> Programs.unchecked(() -> run(work)))
                .limit(work.runs())
                .sorted(Comparator.comparingDouble(Cost::seconds))
                .toList()
                .get(work.runs() / 2));
  }

  double seconds(Workload work) {
    return cost(work).seconds();
  }

  private Cost run(Workload work) throws IOException {
    return switch (work.setting()) {
      case LOCAL, PARTITIONED, COMPUTED, CHECKED, ICEBERGS_WRITER -> locally(work);
      case EXISTING_TABLE, UPSERT, MERGE_ON_READ -> intoExistingTable(work);
      case MINIO -> onMinio(work, Minio.get().endpoint());
      case DISTANT_MINIO -> onDistantMinio(work);
    };
  }

  private Cost locally(Workload work) {
    try (Warehouse warehouse = Warehouse.local()) {
      Path folder = InputFiles.folder(work.input());
      InputFiles.cache(folder);
      return load(work, InputLocation.local(folder), warehouse);
    }
  }

  /** Lets ./firn make the table, so that every contestant starts from the same data files. */
  private Cost intoExistingTable(Workload work) throws IOException {
    boolean upsert = work.setting().isUpsert();
    try (Warehouse warehouse = Warehouse.local()) {
      Path stream =
          Files.createDirectories(warehouse.folder().resolve("source").resolve(Input.STREAM));
      InputLocation source = InputLocation.local(stream.getParent());
      link(upsert ? work.input() : Input.FORTY_ROWS, stream, "first-");
      TimedRun.run(FIRN.command(work, source, warehouse));
      for (Path loaded : InputFiles.under(stream)) {
        Files.delete(loaded); // Otherwise the script would load this file again.
      }
      if (upsert) {
        Files.writeString(stream.resolve("changes.csv"), Changes.csv(work.input()));
      } else {
        link(work.input(), stream, "");
      }
      InputFiles.cache(warehouse.folder());
      return load(work, source, warehouse);
    }
  }

  private static void link(Input input, Path stream, String prefix) throws IOException {
    for (Path file : InputFiles.under(InputFiles.folder(input))) {
      Files.createLink(stream.resolve(prefix + file.getFileName()), file);
    }
  }

  private Cost onDistantMinio(Workload work) {
    try (FaultProxy proxy = new FaultProxy(Minio.get().endpoint())) {
      proxy.delay(REQUEST_DELAY);
      return onMinio(work, proxy.endpoint());
    }
  }

  private Cost onMinio(Workload work, URI endpoint) {
    try (Warehouse warehouse = Warehouse.rest(RestCatalog.uri(), endpoint)) {
      return load(work, InputLocation.inMinio(work.input(), endpoint), warehouse);
    }
  }

  private ProcessBuilder command(Workload work, InputLocation source, Warehouse warehouse) {
    ProcessBuilder command =
        switch (this) {
          case FIRN -> CommandLines.firn(source, warehouse, CommandLines.HEAP);
          case SCRIPT -> CommandLines.script(work, source, warehouse);
          case SUBMITTED_FIRN -> CommandLines.submittedFirn(source, warehouse);
          case SUBMITTED_SCRIPT -> CommandLines.submittedScript(work, source, warehouse);
        };
    if (isFirn()) {
      command.command().addAll(work.setting().firnsOptions);
    }
    return command;
  }

  private boolean isFirn() {
    return this == FIRN || this == SUBMITTED_FIRN;
  }

  private Cost load(Workload work, InputLocation source, Warehouse warehouse) {
    TimedRun run = TimedRun.run(command(work, source, warehouse));
    warehouse.expect(work.input().streamNames(), work.orders(), work.totals());
    // Check that the load was of the kind that it is reported as.
    Setting setting = work.setting();
    assertThat(warehouse.table().spec().isPartitioned()).isEqualTo(setting == Setting.PARTITIONED);
    assertThat(warehouse.total("total-delete-files") > 0)
        .isEqualTo(setting == Setting.MERGE_ON_READ);
    if (isFirn() && !setting.isUpsert()) {
      assertThat(run.output().stream(Input.STREAM))
          .containsEntry("writer", setting == Setting.ICEBERGS_WRITER ? "iceberg" : "firn");
    }
    return new Cost(run.seconds(), warehouse.total("total-files-size"));
  }
}
