package dev.firn.bench;

import dev.firn.testing.Build;
import dev.firn.testing.Conda;
import dev.firn.testing.Programs;
import dev.firn.testing.SparkSubmit;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.jr.ob.JSON;

/** Builds the contestants' command lines, which all use the same JDK, heap size and jars. */
final class CommandLines {
  static final String HEAP = "-Xmx2g";

  private static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "spark.ui.enabled", "false",
          "spark.driver.host", "127.0.0.1",
          "spark.driver.bindAddress", "127.0.0.1");

  private static List<String> libraries;
  private static boolean warm;

  private CommandLines() {}

  static ProcessBuilder firn(InputLocation source, Warehouse warehouse, String heap) {
    warmUp();
    return launcher(heap, "sync", job(source, warehouse), "--json");
  }

  static ProcessBuilder submittedFirn(InputLocation source, Warehouse warehouse) {
    return submit(List.of(), Map.of(), "sync", job(source, warehouse), "--json");
  }

  /** Returns any of firn's commands, under spark-submit or with ./firn. */
  static ProcessBuilder firn(
      boolean submitted,
      InputLocation source,
      Warehouse warehouse,
      List<String> options,
      String... command) {
    String[] arguments =
        Stream.of(List.of(command), List.of(job(source, warehouse), "--json"), options)
            .flatMap(List::stream)
            .toArray(String[]::new);
    warmUp();
    return submitted ? submit(List.of(), Map.of(), arguments) : launcher(HEAP, arguments);
  }

  /** Submits firn's jar with the script as its main class, so that both have the same Iceberg. */
  static ProcessBuilder submittedScript(Workload work, InputLocation source, Warehouse warehouse) {
    String script = StockScript.class.getName();
    String jar = Programs.scratch().resolve("script.jar").toString();
    String classes = Build.folder().resolve("test-classes").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.err, System.err, "cf", jar, "-C", classes, script.replace('.', '/') + ".class");
    return submit(
        List.of("--class", script, "--jars", jar),
        scriptSettings(source, warehouse),
        scriptArguments(work, source, warehouse));
  }

  private static ProcessBuilder submit(
      List<String> options, Map<String, String> settings, String... arguments) {
    Path home = SparkSubmit.home();
    ProcessBuilder submit =
        new ProcessBuilder(
            home.resolve("bin/spark-submit").toString(),
            "--master=local[2]",
            "--driver-memory=" + HEAP.substring("-Xmx".length()));
    List<String> command = submit.command();
    Stream.of(ON_LOOPBACK, settings)
        .forEach(all -> all.forEach((key, value) -> command.add("--conf=" + key + "=" + value)));
    command.addAll(options);
    command.add(SparkSubmit.jar().toString());
    command.addAll(List.of(arguments));
    submit.environment().put("SPARK_HOME", home.toString());
    submit.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return submit;
  }

  static ProcessBuilder polars(Path files, Path warehouse) {
    return new ProcessBuilder(
        Conda.pythonWithReaders().toString(),
        "bench/polars_load.py",
        files.toString(),
        warehouse.toString());
  }

  private static String job(InputLocation source, Warehouse warehouse) {
    Path job = Programs.scratch().resolve("job.yaml");
    String text =
        JSON.std.asString(Map.of("source", source.settings(), "destination", warehouse.settings()));
    Programs.unchecked(() -> Files.writeString(job, text));
    return job.toString();
  }

  /**
   * Runs one untimed sync, so that no timed run includes building the launcher's class-data
   * archive.
   */
  private static void warmUp() {
    if (!warm) {
      warm = true;
      try (Warehouse warehouse = Warehouse.local()) {
        InputLocation source = InputLocation.local(InputFiles.folder(Input.FORTY_ROWS));
        Programs.run(firn(source, warehouse, HEAP)).expect(0);
      }
    }
  }

  static ProcessBuilder script(Workload work, InputLocation source, Warehouse warehouse) {
    List<String> options = new ArrayList<>(List.of(HEAP, "-Dspark.master=local[*]"));
    Stream.of(ON_LOOPBACK, scriptSettings(source, warehouse))
        .forEach(all -> all.forEach((key, value) -> options.add("-D" + key + "=" + value)));
    return java(options, StockScript.class, scriptArguments(work, source, warehouse));
  }

  private static Map<String, String> scriptSettings(InputLocation source, Warehouse warehouse) {
    String catalog = "spark.sql.catalog." + Warehouse.CATALOG;
    Map<String, String> settings = new HashMap<>(source.sparkSettings());
    settings.put("spark.sql.session.timeZone", "UTC");
    settings.put("spark.sql.warehouse.dir", warehouse.folder().resolve("unused").toString());
    settings.put(catalog, "org.apache.iceberg.spark.SparkCatalog");
    warehouse.catalogProperties().forEach((key, value) -> settings.put(catalog + "." + key, value));
    return settings;
  }

  private static String[] scriptArguments(
      Workload work, InputLocation source, Warehouse warehouse) {
    return new String[] {
      source.sparkUrl() + Input.STREAM,
      work.input().format().sparkName,
      String.join(".", Warehouse.CATALOG, warehouse.direct().namespace(), Input.STREAM),
      work.setting().name()
    };
  }

  static ProcessBuilder java(List<String> options, Class<?> main, String... arguments) {
    String classPath =
        String.join(File.pathSeparator, libraries())
            + File.pathSeparator
            + Build.folder().resolve("test-classes");
    ProcessBuilder java = new ProcessBuilder(Programs.java(), "@src/main/launcher/jvm.options");
    java.command().addAll(options);
    java.command().addAll(List.of("-cp", classPath, main.getName()));
    java.command().addAll(List.of(arguments));
    return java;
  }

  /**
   * Returns the launcher's class path, as the launcher's JVM reports it. The benchmark's own class
   * path is unsuitable, because it includes the test libraries.
   */
  private static List<String> libraries() {
    if (libraries == null) {
      String shown =
          Programs.run(launcher("-XshowSettings:properties", "--version")).expect(0).err();
      libraries =
          StringUtils.substringAfter(shown, "java.class.path = ")
              .lines()
              .takeWhile(line -> !line.contains(" = "))
              .map(String::strip)
              .toList();
    }
    return libraries;
  }

  /**
   * Returns a command that runs ./firn. The system property {@code firn.launcher} can name another
   * launcher, such as that of an unpacked release.
   */
  static ProcessBuilder launcher(String javaOptions, String... arguments) {
    ProcessBuilder firn = new ProcessBuilder(System.getProperty("firn.launcher", "./firn"));
    firn.command().addAll(List.of(arguments));
    firn.environment().put("JAVA_HOME", System.getProperty("java.home"));
    firn.environment().put("FIRN_JAVA_OPTS", javaOptions);
    return firn;
  }
}
