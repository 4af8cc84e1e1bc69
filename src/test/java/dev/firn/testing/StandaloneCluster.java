package dev.firn.testing;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Spark's standalone master and two workers, on loopback. */
final class StandaloneCluster implements AutoCloseable {
  private final List<Process> daemons = new CopyOnWriteArrayList<>();
  private final int port = Programs.freePort();
  private final Map<String, String> environment;

  /** Executors inherit the environment, and leave their logs in the folder. */
  StandaloneCluster(Map<String, String> environment, Path folder) {
    this.environment = environment;
    start("master.Master", "--port", String.valueOf(port));
    CompletableFuture<Void> first =
        CompletableFuture.runAsync(() -> startWorker(folder, "1"), Programs.OWN_THREAD);
    startWorker(folder, "2");
    first.join();
  }

  String url() {
    return "spark://127.0.0.1:" + port;
  }

  /** With room for an executor and, in cluster mode, a driver. */
  private void startWorker(Path folder, String name) {
    String work = folder.resolve(name).toString();
    start("worker.Worker", "--cores", "2", "--memory", "4g", "--work-dir", work, url());
  }

  private void start(String daemon, String... arguments) {
    int page = Programs.freePort();
    ProcessBuilder command =
        new ProcessBuilder(
            SparkSubmit.home().resolve("bin/spark-class").toString(),
            "org.apache.spark.deploy." + daemon,
            "--host",
            "127.0.0.1",
            "--webui-port",
            String.valueOf(page));
    command.command().addAll(List.of(arguments));
    command.environment().putAll(environment);
    command
        .environment()
        .put("SPARK_DAEMON_JAVA_OPTS", Build.quickJvm() + " -Dspark.master.rest.enabled=false");
    daemons.add(Programs.serve(command, URI.create("http://127.0.0.1:" + page + "/json/")));
  }

  @Override
  public void close() {
    daemons.forEach(Programs::stop);
  }
}
