package dev.firn.testing;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Installs conda-forge's packages on first use, if micromamba is on the PATH. */
public final class Conda {
  private Conda() {}

  /**
   * Returns the bin folder of an environment with the given packages. Skips the test if they cannot
   * be installed.
   */
  public static Path programs(String name, List<String> packages) {
    return install(name, packages)
        .orElseThrow(
            () ->
                Programs.unavailable(
                    "This test needs " + packages + ": put micromamba on the PATH."))
        .resolve("bin");
  }

  /**
   * Returns the bin folder with the programs that the scripts under submit/ and their tests need.
   */
  public static Path shellTools() {
    return programs("shell", List.of("jq", "shellcheck"));
  }

  /** Returns a Python that has pyarrow, DuckDB, Polars, and PyIceberg with its SQL catalog. */
  public static Path pythonWithReaders() {
    List<String> packages =
        List.of(
            "python=3.13",
            "pyarrow=25",
            "python-duckdb=1.5",
            "polars=1.44",
            "pyiceberg=0.11",
            "sqlalchemy");
    return programs("readers", packages).resolve("python");
  }

  /**
   * Returns an environment's folder, creating the environment if necessary. Returns empty if it
   * does not exist and micromamba is not on the PATH.
   *
   * @param words the packages, and any options for micromamba
   */
  static Optional<Path> install(String name, List<String> words) {
    String cache =
        Objects.requireNonNullElse(
            System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
    Path prefix = Path.of(cache, "firn-tests", "%s-%08x".formatted(name, words.hashCode()));
    return Files.exists(prefix.resolve("ready"))
        ? Optional.of(prefix)
        : Programs.onPath("micromamba")
            .map(micromamba -> Programs.unchecked(() -> create(micromamba, prefix, words)));
  }

  /**
   * Creates an environment under a file lock, because several test JVMs may need the same package
   * at once.
   */
  private static synchronized Path create(Path micromamba, Path prefix, List<String> words)
      throws IOException {
    Path lock = Files.createDirectories(prefix.getParent()).resolve("lock");
    try (RandomAccessFile file = new RandomAccessFile(lock.toFile(), "rw")) {
      file.getChannel().lock();
      if (!Files.exists(prefix.resolve("ready"))) {
        ProcessBuilder create =
            new ProcessBuilder(
                micromamba.toString(), "create", "-y", "-q", "-p", prefix.toString());
        create.command().addAll(List.of("--override-channels", "-c", "conda-forge"));
        // Compiling Python files is skipped, because the tests import few of them.
        create.command().add("--no-pyc");
        create.command().addAll(words);
        Programs.run(create).expect(0);
        Files.createFile(prefix.resolve("ready"));
      }
      return prefix;
    }
  }
}
