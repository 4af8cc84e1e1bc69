package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.Entry;
import dev.firn.cursor.TableKey;
import dev.firn.testing.Programs;
import dev.firn.write.commit.PinnedTable;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Times a sync that finds three new files among a million old files. Only the first old file was
 * really loaded. The other old files exist only in the listing and the cursor, and have no rows in
 * the table.
 */
record MillionFilesBench(Sizes sizes) {
  private static final String HEAP = "-Xmx1g";
  private static final Duration PAGE_LATENCY = Duration.ofMillis(100);
  private static final int NEW_FILES = 3;
  private static final int BATCH_FILES = 50_000;

  void millionFiles(Scores scores) {
    int old = sizes.of(1_000_000);
    Input real = new Input(Input.Format.CSV, 1 + NEW_FILES, 200);
    try (GeneratedBucket bucket = new GeneratedBucket();
        Warehouse warehouse = Warehouse.local()) {
      ProcessBuilder sync =
          CommandLines.firn(
              InputLocation.inBucket(GeneratedBucket.NAME, bucket.endpoint()), warehouse, HEAP);
      bucket.put(content(real, 0));
      Programs.run(sync).expect(0);
      bucket.growTo(old);
      recordAsLoaded(warehouse.direct(), bucket, old, real.rows());
      listAlone(bucket, old); // Warms up the fake server's JIT compiler.

      double listing = listAlone(bucket, old);
      scores.show("million-files: seconds, the listing alone", listing);
      scores.show(
          "million-files: seconds, firn with nothing new", TimedRun.run(sync).ofSync(old, 0));
      IntStream.rangeClosed(1, NEW_FILES).forEach(number -> bucket.put(content(real, number)));
      double firn = TimedRun.run(sync).ofSync(old + NEW_FILES, NEW_FILES);
      warehouse.expect(real.streamNames(), real.totals());
      scores.show("million-files: seconds, firn with 3 new, in a 1 GB heap", firn);
      scores.atMost(2, "million-files: firn's time over the listing's", firn / listing);

      bucket.delayPagesBy(PAGE_LATENCY);
      bucket.takePageCount();
      scores.show(
          "million-files: seconds, the listing alone, with latency",
          listAlone(bucket, old + NEW_FILES));
      double plainRequests = bucket.takePageCount();
      scores.show(
          "million-files: seconds, firn with nothing new, with latency",
          TimedRun.run(sync).ofSync(old + NEW_FILES, 0));
      scores.atMost(
          1.1,
          "million-files: firn's requests over the listing's",
          bucket.takePageCount() / plainRequests);
    }
  }

  private static byte[] content(Input input, int number) {
    return Programs.unchecked(
        () -> Files.readAllBytes(InputFiles.under(InputFiles.folder(input)).get(number)));
  }

  /**
   * Records the old files in the cursor as a backfill would, in batches of the default size with
   * the cursor's maintenance after each batch.
   */
  private static void recordAsLoaded(
      CatalogNamespace namespace, GeneratedBucket bucket, int files, int rows) {
    CursorTable cursor = new CursorTable(namespace);
    CursorIndex index =
        cursor.read(TableKey.of(Input.STREAM, PinnedTable.take(namespace, Input.STREAM)), null);
    for (int first = 1; first < files; first += BATCH_FILES) {
      Instant batch = index.nextBatchTime(Instant.now());
      cursor.record(
          index,
          IntStream.range(first, Math.min(files, first + BATCH_FILES))
              .mapToObj(number -> new Entry.Loaded(bucket.file(number), rows, batch))
              .toList());
      cursor.maintainIfDue();
    }
  }

  private static double listAlone(GeneratedBucket bucket, int expected) {
    TimedRun run =
        TimedRun.run(
            CommandLines.java(
                List.of(HEAP),
                ListingAlone.class,
                bucket.endpoint().toString(),
                GeneratedBucket.NAME,
                InputLocation.PREFIX));
    assertThat(run.output().out().strip()).isEqualTo(String.valueOf(expected));
    return run.seconds();
  }
}
