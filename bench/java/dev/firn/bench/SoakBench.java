package dev.firn.bench;

import static dev.firn.bench.SoakFiles.ROWS_PER_MEGABYTE;
import static java.util.stream.Collectors.toMap;

import dev.firn.bench.SoakFiles.Audit;
import dev.firn.bench.SoakFiles.Format;
import dev.firn.bench.SoakFiles.Upload;
import dev.firn.bench.SoakRun.Ending;
import dev.firn.bench.SoakRun.Result;
import dev.firn.testing.Programs;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Checks that no row is lost, duplicated or changed under injected faults. Three threads each start
 * one firn process after another on the same bucket, while a fourth thread keeps uploading files.
 *
 * <p>The environment variable SOAK_SEED seeds the random choices, although timing also affects
 * them. SOAK_SECONDS sets for how long new processes are started.
 */
final class SoakBench {
  private static final int MIN_FAULTS = 200;
  private static final int MIN_KILLS = 30;
  private static final int HUGE_FILES = 2;

  /**
   * The factor by which a soak may exceed its planned length, so that a slow machine still reaches
   * the required numbers of faults and kills.
   */
  private static final double OVERTIME = 1.2;

  private static final List<SoakFault> AIMED_KILLS =
      List.of(
          SoakFault.KILL_IN_UPLOAD,
          SoakFault.KILL_IN_COMMIT,
          SoakFault.KILL_AFTER_COMMIT,
          SoakFault.KILL_IN_RECORD);

  private static final String ORDERS = "orders";
  private static final String HUGE = "huge";
  private static final String PARTITIONED = "partitioned";
  private static final String COPY_ON_WRITE = "copied";
  private static final String MERGE_ON_READ = "merged";

  static final Map<String, Object> SETTINGS =
      Map.of(
          PARTITIONED, Map.of("partition_by", List.of("bucket(3, id)")),
          COPY_ON_WRITE, SoakUpserts.settings("copy-on-write"),
          MERGE_ON_READ, SoakUpserts.settings("merge-on-read"));

  /**
   * The stream that only the run on the cluster loads while faults are injected. Otherwise
   * concurrent runs would leave the cluster's executors nothing to do.
   */
  private static final String CLUSTER_STREAM = "spread";

  private static final List<String> LOCAL_STREAMS = List.of(ORDERS, HUGE, PARTITIONED);
  private static final List<String> UPSERT_STREAMS = List.of(COPY_ON_WRITE, MERGE_ON_READ);
  private static final List<String> STREAMS =
      List.of(ORDERS, HUGE, PARTITIONED, COPY_ON_WRITE, MERGE_ON_READ, CLUSTER_STREAM);

  /** What a sync loads when there is time for more than the orders. An upsert must start Spark. */
  private static final List<List<String>> SLOWER_CHOICES =
      List.of(LOCAL_STREAMS, List.of(PARTITIONED), UPSERT_STREAMS);

  private static final List<String> COMPACTED = List.of(ORDERS, PARTITIONED, MERGE_ON_READ);

  private final SoakFiles files = new SoakFiles();
  private final SoakTally tally = new SoakTally();
  private final Map<String, SoakUpserts> upserts =
      UPSERT_STREAMS.stream()
          .collect(toMap(stream -> stream, stream -> new SoakUpserts(files, stream)));

  /** Maps each running sync to the syncs that have ended since it began. */
  private final Map<SoakRun, List<SoakRun>> running = new ConcurrentHashMap<>();

  private final List<Result> results = new CopyOnWriteArrayList<>();
  private final List<Audit> auditsAfterSuccess = new CopyOnWriteArrayList<>();
  private final AtomicInteger aimedKills = new AtomicInteger();
  private final Duration length;
  private final long start = System.nanoTime();

  private SoakBench(Duration length) {
    this.length = length;
  }

  static void run(Scores scores) {
    long seed = setting("SOAK_SEED", new Random().nextInt(1_000_000));
    scores.show("soak: seed", seed);
    SoakBench soak = new SoakBench(Duration.ofSeconds(setting("SOAK_SECONDS", 480)));
    Random random = new Random(seed);
    soak.loadUnderFaults(random);
    soak.scoreCommits(scores);
    soak.finishAndAudit(scores, random);
    soak.scoreFaults(scores);
    soak.scoreRuns(scores);
    scores.show("soak: minutes", soak.elapsed().toSeconds() / 60.0);
  }

  private static long setting(String name, long otherwise) {
    return Long.parseLong(Objects.toString(System.getenv(name), String.valueOf(otherwise)));
  }

  private void loadUnderFaults(Random random) {
    files.fillAPage(ORDERS);
    files.upload(ORDERS, Format.CSV, 1);
    files.upload(HUGE, Format.CSV, 3 * ROWS_PER_MEGABYTE);
    files.upload(PARTITIONED, Format.CSV, ROWS_PER_MEGABYTE);
    UPSERT_STREAMS.forEach(stream -> upserts.get(stream).upload(random, 2 * SoakUpserts.KEYS));
    // Only a table that has rows is merged into, so give these their first rows.
    launch(random, "sync", UPSERT_STREAMS, run -> run);
    List<CompletableFuture<Void>> threads =
        Stream.<Consumer<Random>>of(
                this::uploadFiles,
                this::runAndKillSyncs,
                this::runAndKillSyncs,
                this::runOtherScenarios)
            .map(
                work -> {
                  Random own = new Random(random.nextLong());
                  return CompletableFuture.runAsync(() -> work.accept(own), Programs.OWN_THREAD);
                })
            .toList();
    CompletableFuture.allOf(threads.toArray(CompletableFuture[]::new)).join();
  }

  private void uploadFiles(Random random) {
    int huge = 0;
    while (shouldContinue()) {
      Format format = Format.values()[random.nextInt(Format.values().length)];
      int rows = random.nextInt(25) == 0 ? 3 * ROWS_PER_MEGABYTE : random.nextInt(1, 50);
      files.upload(ORDERS, format, rows);
      if (random.nextInt(4) == 0) {
        files.upload(PARTITIONED, format, rows);
        UPSERT_STREAMS.forEach(stream -> upserts.get(stream).upload(random, random.nextInt(1, 50)));
      }
      if (progress() * (HUGE_FILES + 1) > huge + 1 && huge < HUGE_FILES) {
        files.upload(HUGE, Format.CSV, 42 * ROWS_PER_MEGABYTE);
        huge++;
      }
      Programs.pause(Duration.ofMillis(random.nextInt(3000)));
    }
  }

  /**
   * Runs syncs and kills most of them. Kills at random times take the least time, so more of those
   * are chosen when the count of kills falls behind schedule.
   */
  private void runAndKillSyncs(Random random) {
    while (shouldContinue()) {
      double killsAheadOfSchedule = tally.kills() - progress() * (MIN_KILLS + 2);
      List<String> streams =
          killsAheadOfSchedule > -2 && random.nextBoolean()
              ? SLOWER_CHOICES.get(random.nextInt(SLOWER_CHOICES.size()))
              : List.of(ORDERS);
      if (killsAheadOfSchedule > 2) {
        sync(random, streams, run -> run);
      } else if (random.nextInt(10) < (killsAheadOfSchedule < -4 ? 7 : 2)) {
        sync(random, streams, run -> run.killed(SoakFault.KILL_AT_RANDOM));
      } else {
        SoakFault moment = AIMED_KILLS.get(aimedKills.getAndIncrement() % AIMED_KILLS.size());
        sync(random, streams, run -> run.killed(moment));
      }
    }
  }

  private void runOtherScenarios(Random random) {
    onCluster(random);
    List<Runnable> steps =
        List.of(
            () -> sync(random, UPSERT_STREAMS, run -> run),
            () -> sync(random, LOCAL_STREAMS, SoakRun::withLongStall),
            () ->
                sync(
                    random,
                    UPSERT_STREAMS,
                    run -> run.killed(AIMED_KILLS.get(random.nextInt(AIMED_KILLS.size())))),
            () -> compact(random, run -> run),
            () -> sync(random, LOCAL_STREAMS, SoakRun::withLongStall),
            // A compaction records no batch, so KILL_IN_RECORD is left out.
            () -> compact(random, run -> run.killed(AIMED_KILLS.get(random.nextInt(3)))));
    for (int step = 0; shouldContinue(); step++) {
      steps.get(step % steps.size()).run();
    }
  }

  /**
   * Runs one sync on a standalone cluster, and kills the executors during the upload of the second
   * data file. The first data file comes from the fast task, and the second from the straggling
   * task or its speculative copy. Both executors are killed, because the proxy cannot detect which
   * executor is uploading.
   */
  private void onCluster(Random random) {
    for (int i = 0; i < 4; i++) {
      files.upload(CLUSTER_STREAM, Format.CSV, 2 * ROWS_PER_MEGABYTE);
    }
    try (SoakCluster cluster = new SoakCluster()) {
      AtomicInteger uploads = new AtomicInteger();
      Runnable killAtSecond =
          () -> {
            if (uploads.incrementAndGet() == 2) {
              tally.add(SoakFault.EXECUTOR_KILL, cluster.killExecutors());
            }
          };
      sync(
          random,
          List.of(CLUSTER_STREAM),
          run ->
              run.jvmOptions(cluster.driverOptions())
                  .atSource(new SoakStraggler(new Random(random.nextLong())))
                  .inUpload(killAtSecond));
      tally.set(SoakFault.SPECULATION, cluster.speculativeTasks());
    }
  }

  private void compact(Random random, UnaryOperator<SoakRun> plan) {
    launch(random, "compact", COMPACTED, run -> plan.apply(run.withFaults()));
    tally.set(SoakFault.COMPACTION, COMPACTED.stream().mapToLong(files::compactions).sum());
  }

  /**
   * Runs a sync with faults. If the sync exits with 0, audits the tables for the files that were
   * uploaded before the sync started.
   */
  private void sync(Random random, List<String> streams, UnaryOperator<SoakRun> plan) {
    List<Supplier<Audit>> audits = streams.stream().map(this::auditOfWhatIsDue).toList();
    if (launch(random, "sync", streams, run -> plan.apply(run.withFaults())).exitedWith(0)) {
      auditsAfterSuccess.add(audits.stream().map(Supplier::get).reduce(Audit.CLEAN, Audit::plus));
    }
  }

  /** Returns a later audit of a stream's table, for the files that have been uploaded by now. */
  private Supplier<Audit> auditOfWhatIsDue(String stream) {
    SoakUpserts upsert = upserts.get(stream);
    if (upsert != null) {
      List<SoakUpserts.Change> due = upsert.uploaded();
      return () -> upsert.audit(due);
    }
    List<Upload> due = files.uploaded();
    return () -> files.auditIds(stream, due);
  }

  private Result launch(
      Random random, String command, List<String> streams, UnaryOperator<SoakRun> plan) {
    long began = elapsed().toSeconds();
    try (SoakRun run = new SoakRun(files, tally, new Random(random.nextLong()))) {
      if (command.equals("sync")) {
        running.put(run, new CopyOnWriteArrayList<>());
      }
      List<String> options = streams.stream().map(stream -> "--stream=" + stream).toList();
      Result result = plan.apply(run).run(command, options);
      countConcurrentWrite(run);
      results.add(result);
      System.err.printf(
          "soak: %d to %d s, %s %s: %s, %d%n",
          began, elapsed().toSeconds(), command, streams, result.ending(), result.output().code());
      if (result.ending() != Ending.KILLED && !result.exitedWith(0)) {
        System.err.print((result.output().out() + result.output().err()).indent(4));
      }
      return result;
    }
  }

  private void countConcurrentWrite(SoakRun ended) {
    List<SoakRun> endedMeanwhile = running.remove(ended);
    if (endedMeanwhile != null) {
      running.values().forEach(others -> others.add(ended));
      boolean shared =
          Stream.concat(endedMeanwhile.stream(), running.keySet().stream())
              .anyMatch(
                  other -> !Collections.disjoint(ended.tablesWritten(), other.tablesWritten()));
      tally.add(SoakFault.CONCURRENT_WRITE, shared ? 1 : 0);
    }
  }

  /** Checks that each kind of write has been committed amid the faults. */
  private void scoreCommits(Scores scores) {
    scores.atLeast(
        1, "soak: partitioned appends", files.commitsWith(PARTITIONED, "added-data-files"));
    scores.atLeast(
        1,
        "soak: upserts that copied on write",
        files.commitsWith(COPY_ON_WRITE, "deleted-data-files"));
    scores.atLeast(
        1,
        "soak: upserts that wrote position deletes",
        files.commitsWith(MERGE_ON_READ, "added-delete-files"));
  }

  private void finishAndAudit(Scores scores, Random random) {
    for (String command : List.of("sync", "verify")) {
      scores.atMost(
          0,
          "soak: exit code of a last %s, without faults".formatted(command),
          launch(random, command, STREAMS, run -> run).output().code());
    }
    Audit audit =
        STREAMS.stream()
            .map(
                stream ->
                    upserts.containsKey(stream)
                        ? auditOfWhatIsDue(stream).get()
                        : files.auditValues(stream))
            .reduce(Audit.CLEAN, Audit::plus);
    scores.show("soak: files", files.uploaded().size());
    scores.show("soak: rows", files.uploaded().stream().mapToLong(Upload::rows).sum());
    scores.show(
        "soak: changes for upserts",
        upserts.values().stream().mapToInt(each -> each.uploaded().size()).sum());
    scores.atMost(0, "soak: rows lost", audit.lost());
    scores.atMost(0, "soak: rows duplicated", audit.duplicated());
    scores.atMost(0, "soak: rows with a wrong value", audit.wrong());
    scores.atMost(0, "soak: files held at any time", files.everHeld());
  }

  private void scoreFaults(Scores scores) {
    for (SoakFault fault : SoakFault.values()) {
      scores.atLeast(1, "soak: " + fault.description, tally.of(fault));
    }
    scores.atLeast(MIN_FAULTS, "soak: faults in all", tally.total());
    scores.atLeast(MIN_KILLS, "soak: kills among them", tally.kills());
  }

  private void scoreRuns(Scores scores) {
    scores.show("soak: runs", results.size());
    scores.show("soak: runs that exited with 1", runs(result -> result.exitedWith(1)));
    scores.atMost(0, "soak: runs that hung", runs(result -> result.ending() == Ending.HUNG));
    scores.atMost(
        0,
        "soak: runs that exited with neither 0 nor 1",
        runs(result -> result.ending() == Ending.EXITED && result.output().code() > 1));
    scores.atLeast(1, "soak: syncs that exited with 0 amid faults", auditsAfterSuccess.size());
    scores.atMost(
        0,
        "soak: of those, with an earlier file not there once",
        auditsAfterSuccess.stream().filter(audit -> !audit.equals(Audit.CLEAN)).count());
  }

  private long runs(Predicate<Result> counted) {
    return results.stream().filter(counted).count();
  }

  private boolean shouldContinue() {
    boolean enough =
        tally.kills() >= MIN_KILLS && tally.total() >= MIN_FAULTS && tally.hasEveryKind();
    return progress() < (enough ? 1 : OVERTIME);
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private double progress() {
    return (double) elapsed().toMillis() / length.toMillis();
  }
}
