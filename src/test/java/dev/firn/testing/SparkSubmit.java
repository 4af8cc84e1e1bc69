package dev.firn.testing;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Submits the built jar with Spark's own script, to two executors in JVMs of their own. */
public final class SparkSubmit {
  private final Path home = findSpark();
  private final Path folder = Programs.scratch();
  private final Map<String, String> environment;

  public SparkSubmit(Map<String, String> environment) {
    this.environment = environment;
  }

  private static Path findSpark() {
    return Optional.ofNullable(System.getenv("FIRN_TEST_SPARK_HOME"))
        .map(Path::of)
        .or(() -> Programs.install("pyspark=4.1.2").map(SparkSubmit::inSitePackages))
        .orElseThrow(
            () ->
                Programs.unavailable(
                    "This test needs Spark 4.1: set FIRN_TEST_SPARK_HOME, or put micromamba on the PATH."));
  }

  private static Path inSitePackages(Path prefix) {
    return Programs.unchecked(
        () -> {
          try (Stream<Path> found =
              Files.find(
                  prefix.resolve("lib"),
                  3,
                  (path, unused) -> path.endsWith("site-packages/pyspark"))) {
            return found.findFirst().orElseThrow();
          }
        });
  }

  public Programs.Output run(String... arguments) {
    ProcessBuilder submit =
        new ProcessBuilder(
            home.resolve("bin/spark-submit").toString(),
            "--master",
            "local-cluster[2,1,1024]",
            "--conf",
            "spark.ui.enabled=false",
            "--conf",
            "spark.driver.host=127.0.0.1",
            "--conf",
            "spark.sql.shuffle.partitions=2",
            "--conf",
            "spark.eventLog.enabled=true",
            "--conf",
            "spark.eventLog.compress=false",
            "--conf",
            "spark.eventLog.dir=" + folder,
            Path.of("target/firn.jar").toAbsolutePath().toString());
    submit.directory(folder.toFile()).command().addAll(List.of(arguments));
    submit.environment().putAll(environment);
    submit
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "JAVA_HOME",
                System.getProperty("java.home")));
    return Programs.run(submit);
  }

  /** The text of Spark's event logs from every run so far. */
  public String eventLogs() {
    return Programs.unchecked(
        () -> {
          try (Stream<Path> files = Files.walk(folder)) {
            return files
                .filter(file -> file.getFileName().toString().startsWith("events_"))
                .map(file -> Programs.unchecked(() -> Files.readString(file)))
                .collect(joining());
          }
        });
  }
}
