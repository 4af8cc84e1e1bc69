package dev.firn;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Conda;
import dev.firn.testing.Examples;
import dev.firn.testing.InPairs;
import dev.firn.testing.Json;
import dev.firn.testing.Programs;
import dev.firn.testing.SparkSubmit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.jr.ob.JSON;

/** Runs the notebooks with papermill, using the packages in their environment.yml. */
class NotebooksIT {
  private static final Path NOTEBOOKS = Path.of("notebooks").toAbsolutePath();

  private final Path folder = Programs.scratch();

  @ParameterizedTest
  @ValueSource(strings = {"first-load.ipynb", "table-health.ipynb"})
  void isKeptWithoutOutputs(String name) throws IOException {
    assertThat(outputs(NOTEBOOKS.resolve(name))).isEmpty();
  }

  @TestFactory
  List<DynamicTest> eachRuns() {

    return new InPairs()
        .start("first-load", this::theFirstLoadReadsTheSameWithSparkAndDuckDb)
        .start("table-health", this::compactionLeavesOneFileAndEveryRow)
        .tests();
  }

  private void theFirstLoadReadsTheSameWithSparkAndDuckDb() throws IOException {
    String shown = text(run("first-load.ipynb"));

    assertThat(shown).containsPattern("orders +1 +1 +0 +40").containsPattern("orders +2 +1 +0 +8");
    assertThat(shown)
        .containsPattern("\\|01234\\|2026-03-25\\| *12.50\\|")
        .contains("Loaded 2 rows, and 2 are in the table");
    assertThat(shown).containsPattern("Amara Okafor +gold .* u");
    assertThat(shown)
        .containsPattern("\\|delivered\\| *14\\| *2125.70\\|")
        .containsPattern("│ delivered │ +14 │ +2125.70 │");
  }

  private void compactionLeavesOneFileAndEveryRow() throws IOException {
    List<Map<String, Object>> outputs = run("table-health.ipynb", "-p", "rows_per_file", "20");

    assertThat(text(outputs))
        .containsPattern("orders +before +48 +3 +3 ")
        .containsPattern("after +48 +1 +1 ");
    assertThat(outputs).filteredOn(output -> data(output).containsKey("image/png")).hasSize(1);
  }

  private List<Map<String, Object>> run(String name, String... parameters) throws IOException {
    Path programs = Conda.programs("notebooks", packages());
    Path spark = SparkSubmit.home();
    Path result = folder.resolve(name);
    ProcessBuilder papermill =
        Examples.command(
            List.of(programs + "/papermill", name, result.toString()),
            programs,
            spark.resolve("bin"));
    papermill.command().addAll(List.of("-p", "firn_jar", SparkSubmit.jar().toString()));
    papermill.command().addAll(List.of("-p", "work_dir", folder + "/my work"));
    papermill.command().addAll(List.of(parameters));
    papermill.environment().put("SPARK_HOME", spark.toString());
    papermill.environment().put("PYTHONPATH", spark + "/python/lib/pyspark.zip");

    List<Path> before = checkout();
    Programs.run(papermill.directory(NOTEBOOKS.toFile())).expect(0);
    assertThat(checkout()).isEqualTo(before);
    return outputs(result);
  }

  /**
   * Returns the packages to install. JupyterLab is not needed, and PySpark comes from the Spark
   * installation that other tests use.
   */
  private static List<String> packages() throws IOException {
    String text = Files.readString(NOTEBOOKS.resolve("environment.yml"));
    Map<?, ?> environment =
        (Map<?, ?>) new Load(LoadSettings.builder().build()).loadFromString(text);
    return ((List<?>) environment.get("dependencies"))
        .stream()
            .map(Object::toString)
            .filter(name -> !name.equals("jupyterlab"))
            .map(name -> name.startsWith("pyspark") ? "py4j" : name)
            .toList();
  }

  private static List<Path> checkout() throws IOException {
    try (Stream<Path> files =
        Stream.concat(Files.walk(NOTEBOOKS), Files.walk(Path.of("examples")))) {
      return files.sorted().toList();
    }
  }

  private static List<Map<String, Object>> outputs(Path notebook) throws IOException {
    return Json.objects(JSON.std.mapFrom(Files.readString(notebook)).get("cells")).stream()
        .flatMap(cell -> Json.objects(cell.getOrDefault("outputs", List.of())).stream())
        .toList();
  }

  private static Map<?, ?> data(Map<String, Object> output) {
    return (Map<?, ?>) output.getOrDefault("data", Map.of());
  }

  /** Returns everything that the cells printed or displayed as text. */
  private static String text(List<Map<String, Object>> outputs) {
    return outputs.stream()
        .map(output -> (List<?>) output.getOrDefault("text", data(output).get("text/plain")))
        .flatMap(lines -> Stream.concat(lines.stream(), Stream.of("\n")))
        .map(Object::toString)
        .collect(joining());
  }
}
