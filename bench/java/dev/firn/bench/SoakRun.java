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
 * One ./firn process behind proxies of its own, so that a request tells which process to kill. Half
 * of the runs reach the REST server as Horizon, whose sessions can end.
 */
final class SoakRun implements AutoCloseable {
  /** Most of a soak's time goes into starting JVMs. */
  static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private static final Duration LIMIT = Duration.ofMinutes(4);
  private static final int KILLED = 128 + 9;
  private static final Pattern DATA_FILE = Pattern.compile("/(?!firn_files/)([^/]+)/data/");

  /** Sees a request before the faults of the wire do, and says whether it has dealt with it. */
  interface Ambush {
    boolean takes(Exchange exchange) throws IOException;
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
  private final SoakWire wire;
  private final boolean asHorizon;
  private final HorizonStandIn horizon = new HorizonStandIn();
  private final FaultProxy source = new FaultProxy(Minio.get().endpoint());
  private final FaultProxy storage = new FaultProxy(Minio.get().endpoint());
  private final FaultProxy catalog;
  private final CompletableFuture<Process> process = new CompletableFuture<>();
  private final CompletableFuture<Void> firstRequest = new CompletableFuture<>();
  private final Set<String> tablesWritten = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean hung = new AtomicBoolean();
  private volatile SoakFault aim;
  private volatile Ambush atSource = exchange -> false;
  private volatile Runnable inUpload = () -> {};
  private String jvmOptions = "";

  SoakRun(SoakFiles files, SoakTally tally, Random random) {
    this.files = files;
    this.tally = tally;
    this.random = random;
    this.wire = new SoakWire(random, tally, () -> process.join().isAlive());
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
    return atSource(wire::outlastsTimeout);
  }

  /** The driver is killed at this moment, if it comes. */
  SoakRun killed(SoakFault moment) {
    aim = moment;
    if (moment == SoakFault.KILL_AT_RANDOM) {
      // Counted from its first request, as a JVM that is still starting has nothing to lose.
      firstRequest.thenRunAsync(
          this::kill,
          CompletableFuture.delayedExecutor(
              random.nextInt(8000), TimeUnit.MILLISECONDS, Programs.OWN_THREAD));
    }
    // A run that rivals keep overtaking gets to no commit, and would hold up its lane.
    AtomicInteger left = new AtomicInteger(moment == SoakFault.KILL_IN_UPLOAD ? 1 : 5);
    return inUpload(
        () -> {
          if (left.decrementAndGet() == 0 && isAlive()) {
            aim = SoakFault.KILL_IN_UPLOAD;
            kill();
          }
        });
  }

  SoakRun atSource(Ambush ambush) {
    atSource = ambush;
    return this;
  }

  /** Acts when a data file is sent to a stream's table. */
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
    if (aim != null && output.code() == KILLED) {
      tally.add(aim, 1);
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
    if (!atSource.takes(exchange)) {
      wire.source(exchange);
    }
  }

  private void toStorage(Exchange exchange) throws IOException {
    Matcher dataFile = DATA_FILE.matcher(exchange.request().target());
    if (exchange.request().method().equals("PUT") && dataFile.find()) {
      tablesWritten.add(dataFile.group(1));
      inUpload.run();
    }
    wire.storage(exchange);
  }

  private void toCatalog(Exchange exchange) throws IOException {
    firstRequest.complete(null);
    if (isCommit(exchange) && killsAt(exchange)) {
      return;
    }
    if (asHorizon && exchange.header("Authorization").isPresent() && wire.endsSession()) {
      horizon.endSessions();
    } else {
      wire.catalog(exchange);
    }
  }

  private boolean killsAt(Exchange commit) throws IOException {
    boolean ofCursor = commit.request().target().endsWith("/firn_files");
    if (aim == SoakFault.KILL_IN_COMMIT && !ofCursor) {
      // What the driver has sent is still there to deliver, so the commit can land after its death.
      commit.forward(this::kill);
    } else if (aim == SoakFault.KILL_AFTER_COMMIT && !ofCursor && commit.forward() == 200) {
      kill();
    } else if (aim == SoakFault.KILL_IN_RECORD && ofCursor) {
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
    // Vended credentials would come with MinIO's own address, and so lead round the proxy.
    properties.put("header.X-Iceberg-Access-Delegation", "");
    properties.put(
        "rest.client.socket-timeout-ms", String.valueOf(SoakWire.CATALOG_TIMEOUT.toMillis()));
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
        "defaults",
        Map.of("max_batch_files", 12, "exclude", SoakFiles.FILLER));
  }

  @Override
  public void close() {
    List.of(source, storage, catalog).forEach(FaultProxy::close);
    horizon.close();
  }
}
