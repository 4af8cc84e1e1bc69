package dev.firn.bench;

import dev.firn.testing.FaultProxy;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A program that loads into Iceberg. Each run starts afresh, and its rows are checked. */
enum Contestant {
  FIRN,
  /** As spark-submit would run it: on Spark's executors, with none of the launcher's help. */
  FIRN_ON_SPARK,
  SCRIPT;

  private static final Duration DISTANCE = Duration.ofMillis(30);

  private final Map<Workload, Double> known = new HashMap<>();

  /** Parts that need the same figure share one measurement. */
  double seconds(Workload work) {
    return known.computeIfAbsent(
        work,
        unused -> Scores.median(Stream.generate(() -> run(work)).limit(work.runs()).toList()));
  }

  private double run(Workload work) {
    Input input = work.input();
    return switch (work.setting()) {
      case LOCAL -> locally(input);
      case EXISTING_TABLE -> Programs.unchecked(() -> intoExistingTable(input));
      case MINIO -> onMinio(input, Minio.get().endpoint());
      case DISTANT_MINIO -> onDistantMinio(input);
    };
  }

  private double locally(Input input) {
    try (Warehouse warehouse = Warehouse.local()) {
      return load(input, Origin.local(InputFiles.folder(input)), warehouse, input.totals());
    }
  }

  private double intoExistingTable(Input input) throws IOException {
    try (Warehouse warehouse = Warehouse.local()) {
      Path stream =
          Files.createDirectories(warehouse.folder().resolve("source").resolve(Input.STREAM));
      Origin origin = Origin.local(stream.getParent());
      Path first = stream.resolve("first.csv");
      Files.copy(InputFiles.under(InputFiles.folder(Input.FORTY_ROWS)).get(0), first);
      Programs.run(Launch.firn(origin, warehouse, Launch.HEAP)).expect(0);
      Files.delete(first); // The script would load it again.
      for (Path file : InputFiles.under(InputFiles.folder(input))) {
        Files.createLink(stream.resolve(file.getFileName()), file);
      }
      return load(input, origin, warehouse, input.totals().plus(Input.FORTY_ROWS.totals()));
    }
  }

  private double onDistantMinio(Input input) {
    try (FaultProxy proxy = new FaultProxy(Minio.get().endpoint())) {
      proxy.delay(DISTANCE);
      return onMinio(input, proxy.endpoint());
    }
  }

  private double onMinio(Input input, URI endpoint) {
    try (Warehouse warehouse = Warehouse.rest(RestCatalog.uri(), endpoint)) {
      return load(input, Origin.inMinio(input, endpoint), warehouse, input.totals());
    }
  }

  private double load(Input input, Origin origin, Warehouse warehouse, Totals expected) {
    Timed run =
        Timed.run(
            switch (this) {
              case FIRN -> Launch.firn(origin, warehouse, Launch.HEAP);
              case FIRN_ON_SPARK -> Launch.firnOnSpark(origin, warehouse);
              case SCRIPT -> Launch.script(input, origin, warehouse);
            });
    warehouse.expect(input.streamNames(), expected);
    return run.seconds();
  }
}
