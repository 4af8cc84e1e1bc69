package dev.firn.bench;

import dev.firn.testing.Exchange;
import dev.firn.testing.FaultProxy;
import dev.firn.testing.HorizonStandIn;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.StandIn.Reply;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.jr.ob.JSON;

/**
 * One ./firn process of a soak. Each process has its own proxies, so a request identifies the
 * process to kill. Half of the runs reach the REST server through the Horizon stand-in, whose
 * sessions can expire.
 */
final class SoakRun implements AutoCloseable {
  /** Options for a fast start, because most of a soak's time goes into starting JVMs. */
  static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private static final Duration LIMIT = Duration.ofMinutes(4);
  private static final int KILLED = 128 + 9;
  private static final Pattern DATA_FILE = Pattern.compile("/(?!firn_files/)([^/]+)/data/");

  /**
   * Handles a request before the random network faults apply. Its method returns true if it has
   * handled the request.
   */
  interface Interceptor {
    boolean intercept(Exchange exchange) throws IOException;
  }

  enum Ending {
    EXITED,
    KILLED,
    HUNG
  }

  record Result(Ending ending, Programs.Output output) {
    boolean exitedWith(int code) {
      return ending == Ending.EXITED && output.code() == code;
    }
  }

  private final SoakFiles files;
  private final SoakTally tally;
  private final Random random;
  private final SoakNetworkFaults network;
  private final boolean asHorizon;
  private final HorizonStandIn horizon = new HorizonStandIn();
  private final FaultProxy source = new FaultProxy(Minio.get().endpoint());
  private final FaultProxy storage = new FaultProxy(Minio.get().endpoint());
  private final FaultProxy catalog;
  private final CompletableFuture<Process> process = new CompletableFuture<>();
  private final CompletableFuture<Void> firstRequest = new CompletableFuture<>();
  private final Set<String> tablesWritten = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean hung = new AtomicBoolean();
  private volatile SoakFault killMoment;
  private volatile Interceptor atSource = exchange -> false;
  private volatile Runnable inUpload = () -> {};
  private String jvmOptions = "";

  SoakRun(SoakFiles files, SoakTally tally, Random random) {
    this.files = files;
    this.tally = tally;
    this.random = random;
    this.network = new SoakNetworkFaults(random, tally, () -> process.join().isAlive());
    this.asHorizon = random.nextBoolean();
    this.catalog = new FaultProxy(asHorizon ? URI.create(horizon.address()) : RestCatalog.uri());
  }

  SoakRun withFaults() {
    source.interfere(this::toSource);
    storage.interfere(this::toStorage);
    catalog.interfere(this::toCatalog);
    return this;
  }

  SoakRun withLongStall() {
    return atSource(network::outlastsTimeout);
  }

  /** Arranges for the driver to be killed at the given moment, if the run reaches that moment. */
  SoakRun killed(SoakFault moment) {
    killMoment = moment;
    if (moment == SoakFault.KILL_AT_RANDOM) {
      // The delay counts from the first request, because killing a JVM that is still starting tests
      // nothing.
      firstRequest.thenRunAsync(
          this::kill,
          CompletableFuture.delayedExecutor(
              random.nextInt(8000), TimeUnit.MILLISECONDS, Programs.OWN_THREAD));
    }
    // A run that keeps losing to concurrent runs never reaches a commit, and would block its
    // thread. So kill any run at its fifth upload.
    AtomicInteger left = new AtomicInteger(moment == SoakFault.KILL_IN_UPLOAD ? 1 : 5);
    return inUpload(
        () -> {
          if (left.decrementAndGet() == 0 && isAlive()) {
            killMoment = SoakFault.KILL_IN_UPLOAD;
            kill();
          }
        });
  }

  SoakRun atSource(Interceptor interceptor) {
    atSource = interceptor;
    return this;
  }

  /** Sets an action to run whenever a data file is uploaded to a stream's table. */
  SoakRun inUpload(Runnable action) {
    inUpload = action;
    return this;
  }

  SoakRun jvmOptions(String options) {
    jvmOptions = options;
    return this;
  }

  Set<String> tablesWritten() {
    return tablesWritten;
  }

  boolean isAlive() {
    return process.isDone() && process.join().isAlive();
  }

  Result run(String command, List<String> options) {
    Path job = Programs.scratch().resolve("soak.yaml");
    Programs.unchecked(() -> Files.writeString(job, JSON.std.asString(job())));
    ProcessBuilder firn = new ProcessBuilder("./firn", command, job.toString());
    firn.command().addAll(options);
    firn.environment().put("SNOWFLAKE_PAT", HorizonStandIn.PAT);
    firn.environment()
        .merge(
            "FIRN_JAVA_OPTS",
            "-Xmx2g " + QUICK_JVM + " " + jvmOptions,
            (given, own) -> own + " " + given);
    Programs.Output output = Programs.run(firn, this::await);
    tally.add(SoakFault.CATALOG_TOKEN, horizon.expiredRequests.get());
    if (hung.get()) {
      return new Result(Ending.HUNG, output);
    }
    if (killMoment != null && output.code() == KILLED) {
      tally.add(killMoment, 1);
      return new Result(Ending.KILLED, output);
    }
    return new Result(Ending.EXITED, output);
  }

  private void await(Process started) {
    process.complete(started);
    if (!Programs.unchecked(() -> started.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS))) {
      hung.set(true);
      String jstack = Path.of(Programs.java()).resolveSibling("jstack").toString();
      System.err.println(
          Programs.run(new ProcessBuilder(jstack, String.valueOf(started.pid()))).out());
      kill();
    }
  }

  private void kill() {
    Programs.unchecked(process.join().destroyForcibly()::waitFor);
  }

  private void toSource(Exchange exchange) throws IOException {
    firstRequest.complete(null);
    if (!atSource.intercept(exchange)) {
      network.source(exchange);
    }
  }

  private void toStorage(Exchange exchange) throws IOException {
    Matcher dataFile = DATA_FILE.matcher(exchange.request().target());
    if (exchange.request().method().equals("PUT") && dataFile.find()) {
      tablesWritten.add(dataFile.group(1));
      inUpload.run();
    }
    network.storage(exchange);
  }

  private void toCatalog(Exchange exchange) throws IOException {
    firstRequest.complete(null);
    if (isCommit(exchange) && killsAt(exchange)) {
      return;
    }
    if (asHorizon && exchange.header("Authorization").isPresent() && network.endsSession()) {
      horizon.endSessions();
    } else {
      network.catalog(exchange);
    }
  }

  private boolean killsAt(Exchange commit) throws IOException {
    boolean ofCursor = commit.request().target().endsWith("/firn_files");
    if (killMoment == SoakFault.KILL_IN_COMMIT && !ofCursor) {
      // The proxy still delivers the request that the driver sent, so the commit can succeed after
      // the driver's death.
      commit.forward(this::kill);
    } else if (killMoment == SoakFault.KILL_AFTER_COMMIT && !ofCursor && commit.forward() == 200) {
      kill();
    } else if (killMoment == SoakFault.KILL_IN_RECORD && ofCursor) {
      kill();
      if (random.nextBoolean()) {
        commit.answer(Reply.LOST);
      }
    }
    return !isAlive();
  }

  static boolean isCommit(Exchange exchange) {
    return exchange.request().method().equals("POST")
        && exchange.request().target().contains("/tables/");
  }

  private Map<String, Object> job() {
    Map<String, String> properties = new HashMap<>(RestCatalog.storageProperties());
    properties.put("s3.endpoint", storage.endpoint().toString());
    // Vended credentials would come with MinIO's own address, and so bypass the proxy.
    properties.put("header.X-Iceberg-Access-Delegation", "");
    properties.put(
        "rest.client.socket-timeout-ms",
        String.valueOf(SoakNetworkFaults.CATALOG_TIMEOUT.toMillis()));
    Map<String, Object> destination =
        asHorizon ? horizon.destination() : RestCatalog.destination(files.namespace);
    destination.put(
        "uri", catalog.endpoint() + URI.create(destination.get("uri").toString()).getPath());
    destination.put("namespace", files.namespace);
    destination.put("properties", properties);
    return Map.of(
        "source",
        Minio.source("s3://" + files.bucket + "/data/", source.endpoint()),
        "destination",
        destination,
        "streams",
        SoakBench.SETTINGS,
        "defaults",
        Map.of("max_batch_files", 12, "exclude", SoakFiles.FILLER));
  }

  @Override
  public void close() {
    List.of(source, storage, catalog).forEach(FaultProxy::close);
    horizon.close();
  }
}
