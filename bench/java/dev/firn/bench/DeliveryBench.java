package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.DataFiles;
import dev.firn.testing.FaultProxy;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import tools.jackson.jr.ob.JSON;

/** Measures what deliveries cost: restating one, checking many that are loaded, and planning. */
record DeliveryBench(Sizes sizes) {
  private static final int FILES_A_MONTH = 2;
  private static final int RESTATEMENTS = 2;
  private static final String BY_FOLDER = "defaults.delivery={by: folder, replaces: delivery}";

  void run(Scores scores) {
    restate(scores, "deliveries: ", List.of(BY_FOLDER));
    restate(
        scores, "deliveries: partitioned, ", List.of(BY_FOLDER, "defaults.partition_by=status"));
    nothingNew(
        scores,
        "markers",
        "defaults.delivery={by: folder, ready: rows.ctl, rows: 'rows=([0-9]+)'}",
        DeliveryBench::uploadWithMarker);
    nothingNew(scores, "manifests", "source.feed=redshift", DeliveryBench::uploadWithManifest);
    plan(scores);
  }

  private void restate(Scores scores, String label, List<String> settings) {
    try (Months six = new Months(input(6), settings);
        Months sixty = new Months(input(60), settings)) {
      double ofSix = Double.MAX_VALUE;
      double ofSixty = Double.MAX_VALUE;
      Set<String> before = sixty.dataFiles();
      // The runs alternate, so that a change in the machine's speed affects both alike.
      for (int version = 1; version <= RESTATEMENTS; version++) {
        ofSix = Math.min(ofSix, six.restate(version));
        ofSixty = Math.min(ofSixty, sixty.restate(version));
      }
      six.check();
      sixty.check();
      scores.show(label + "seconds, restating 1 month of 6", ofSix);
      scores.show(label + "seconds, restating 1 month of 60", ofSixty);
      scores.atMost(1.5, label + "the second time over the first", ofSixty / ofSix);
      int all = before.size();
      before.removeAll(sixty.dataFiles());
      scores.show(label + "% of the data files that were replaced", 100.0 * before.size() / all);
    }
  }

  private Input input(int months) {
    return new Input(Input.Format.CSV, months * FILES_A_MONTH, sizes.of(25_000));
  }

  /** A loaded table, whose source has a folder for each month. */
  private static final class Months implements AutoCloseable {
    private final Path source = Programs.scratch();
    private final Warehouse warehouse = Warehouse.local();
    private final Input input;
    private final List<Path> files;
    private final ProcessBuilder sync;

    Months(Input input, List<String> settings) {
      this.input = input;
      this.files = InputFiles.under(InputFiles.folder(input));
      this.sync = sync(InputLocation.local(source), warehouse, CommandLines.HEAP, settings);
      IntStream.range(0, files.size()).forEach(number -> copy(files.get(number), name(number, 0)));
      timeOfLoading(files.size(), sync);
    }

    private Path name(int file, int version) {
      return source.resolve(
          "%s/month-%02d/%d-%d.csv".formatted(Input.STREAM, file / FILES_A_MONTH, version, file));
    }

    /**
     * Gives the files of the third month new names, and returns the seconds that the sync takes.
     */
    double restate(int version) {
      for (int file = 2 * FILES_A_MONTH; file < 3 * FILES_A_MONTH; file++) {
        FileUtils.deleteQuietly(name(file, version - 1).toFile());
        copy(files.get(file), name(file, version));
      }
      return timeOfLoading(FILES_A_MONTH, sync);
    }

    Set<String> dataFiles() {
      Set<String> locations = new HashSet<>();
      DataFiles.forEach(warehouse.table().newScan(), task -> locations.add(task.file().location()));
      return locations;
    }

    void check() {
      warehouse.expect(input.streamNames(), input.totals());
    }

    @Override
    public void close() {
      warehouse.close();
      FileUtils.deleteQuietly(source.toFile());
    }
  }

  /**
   * Loads deliveries from MinIO, and counts the requests of the next sync.
   *
   * @param upload puts the delivery with the given number into the given bucket
   */
  private void nothingNew(
      Scores scores, String kind, String setting, ObjIntConsumer<String> upload) {
    int deliveries = sizes.of(1000);
    String bucket = Minio.get().newBucket();
    IntStream.range(0, deliveries).forEach(number -> upload.accept(bucket, number));
    try (FaultProxy source = new FaultProxy(Minio.get().endpoint());
        Warehouse warehouse = Warehouse.local()) {
      InputLocation location = InputLocation.inBucket(bucket, source.endpoint());
      ProcessBuilder sync = sync(location, warehouse, CommandLines.HEAP, List.of(setting));
      String label = "deliveries: %d with %s, ".formatted(deliveries, kind);
      scores.show(label + "seconds to load", timeOfLoading(deliveries, sync));
      source.takeRequests();
      timeOfLoading(0, sync);
      List<FaultProxy.Request> requests = source.takeRequests();
      long listings = requests.stream().filter(any -> any.target().contains("list-type=")).count();
      scores.show(label + "nothing new: listings", listings);
      scores.exactly(0, label + "nothing new: GETs and HEADs", requests.size() - listings);
    }
  }

  private static String folder(int delivery) {
    return "%s%s/%05d/".formatted(InputLocation.PREFIX, Input.STREAM, delivery);
  }

  private static void uploadWithMarker(String bucket, int delivery) {
    Minio.get().put(bucket, folder(delivery) + "part.csv", "id,note\n" + delivery + ",new\n");
    Minio.get().put(bucket, folder(delivery) + "rows.ctl", "rows=1\n");
  }

  private static void uploadWithManifest(String bucket, int delivery) {
    String key = folder(delivery) + "0000_part_00";
    String row = delivery + "|new\n";
    Map<String, Object> entry =
        Map.of(
            "url",
            "s3://" + bucket + "/" + key,
            "meta",
            Map.of("content_length", row.length(), "record_count", 1));
    List<Object> columns =
        List.of(
            Map.of("name", "id", "type", Map.of("base", "integer")),
            Map.of("name", "note", "type", Map.of("base", "character varying")));
    Map<String, Object> manifest =
        Map.of("entries", List.of(entry), "schema", Map.of("elements", columns));
    Minio.get().put(bucket, key, row);
    Minio.get().put(bucket, folder(delivery) + "manifest", JSON.std.asString(manifest));
  }

  private void plan(Scores scores) {
    Input input = new Input(Input.Format.CSV, sizes.of(100_000), 1);
    Path source = Programs.scratch();
    for (Path file : InputFiles.under(InputFiles.folder(input))) {
      Path copy = source.resolve(Input.STREAM).resolve(file.getFileName());
      copy(file, copy);
      Programs.unchecked(() -> Files.createFile(copy.resolveSibling(file.getFileName() + ".done")));
    }
    try (Warehouse warehouse = Warehouse.local()) {
      List<String> settings =
          List.of("defaults.delivery={ready: '{name}.done', replaces: delivery}");
      ProcessBuilder sync = sync(InputLocation.local(source), warehouse, "-Xmx1g", settings);
      String label = "deliveries: %d in a 1 GB heap, ".formatted(input.files());
      scores.show(label + "seconds to load", timeOfLoading(input.files(), sync));
      scores.show(label + "seconds with nothing new", timeOfLoading(0, sync));
      warehouse.expect(input.streamNames(), input.totals());
    } finally {
      FileUtils.deleteQuietly(source.toFile());
    }
  }

  private static void copy(Path from, Path to) {
    Programs.unchecked(
        () -> {
          Files.createDirectories(to.getParent());
          return Files.copy(from, to);
        });
  }

  private static ProcessBuilder sync(
      InputLocation source, Warehouse warehouse, String heap, List<String> settings) {
    ProcessBuilder sync = CommandLines.firn(source, warehouse, heap);
    settings.forEach(setting -> sync.command().add("--set=" + setting));
    return sync;
  }

  /** Runs a sync, which must load this many files, and returns the seconds that it took. */
  private static double timeOfLoading(int files, ProcessBuilder sync) {
    TimedRun run = TimedRun.run(sync);
    assertThat(run.output().stream(Input.STREAM)).containsEntry("files_loaded", files);
    return run.seconds();
  }
}
