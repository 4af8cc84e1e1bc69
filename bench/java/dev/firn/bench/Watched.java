package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Moto;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.Shop;
import dev.firn.testing.WatcherProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A bucket and a queue in moto, which ./firn watches and loads into Iceberg's REST server on MinIO.
 */
final class Watched implements AutoCloseable {
  private static final Pattern USED = Pattern.compile(" total \\d+K, used (\\d+)K");

  final Moto aws = new Moto();
  private final Shop shop = new Shop();
  private WatcherProcess watcher;
  private int uploads;

  Watched() {
    shop.replace("source", aws.source());
    shop.replace("destination", RestCatalog.destination(shop.namespace));
  }

  void set(String section, Map<String, Object> settings) {
    shop.replace(section, settings);
  }

  /** Returns once it has listed the bucket. */
  void start() {
    watcher = new WatcherProcess(new ProcessBuilder("./firn"), shop.jobFile);
    watcher.nextTurn();
  }

  WatcherProcess watcher() {
    return watcher;
  }

  /** A file with one row, whose id counts the uploads. Gives its path. */
  String upload() {
    String path = "orders/" + ++uploads + ".csv";
    aws.put(path, Shop.csv(uploads));
    return path;
  }

  /**
   * For each of so many files in turn, the seconds from its upload until the watcher has recorded
   * it.
   */
  List<Double> load(int files) {
    List<Double> times = new ArrayList<>();
    for (int i = 0; i < files; i++) {
      long start = System.nanoTime();
      upload();
      assertThat(watcher.nextTurn().stream("orders")).containsEntry("files_loaded", 1);
      times.add((System.nanoTime() - start) / 1e9);
    }
    return times;
  }

  /** What a full collection leaves. */
  double heapMegabytes() {
    jcmd("GC.run");
    // Spark lets go of a job's leftovers once a collection has found them.
    Programs.pause(Duration.ofSeconds(2));
    jcmd("GC.run");
    return USED.matcher(jcmd("GC.heap_info"))
            .results()
            .mapToLong(generation -> Long.parseLong(generation.group(1)))
            .sum()
        / 1024.0;
  }

  private String jcmd(String command) {
    return Programs.run(
            new ProcessBuilder(
                Path.of(Programs.java()).resolveSibling("jcmd").toString(),
                String.valueOf(watcher.pid()),
                command))
        .expect(0)
        .out();
  }

  /** The uploads that the table lacks, and the rows that it has too many. */
  long lostOrDoubled() {
    List<Object> ids = shop.ids();
    Set<Object> present = new HashSet<>(ids);
    long found = LongStream.rangeClosed(1, uploads).filter(present::contains).count();
    return (uploads - found) + (ids.size() - found);
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.close();
    }
    aws.close();
    shop.close();
  }
}
