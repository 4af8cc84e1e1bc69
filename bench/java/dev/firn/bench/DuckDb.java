package dev.firn.bench;

import static java.util.stream.Collectors.joining;

import dev.firn.testing.Conda;
import dev.firn.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs DuckDB's command line, both as a lower bound for the time of a load and to check loaded rows
 * independently of Spark.
 */
final class DuckDb {
  static final String EVERY_ROW = "from loaded";

  private DuckDb() {}

  /** Writes a folder of CSV files as one plain Parquet file, inferring the types. */
  static ProcessBuilder load(Path folder, Path parquet) {
    return command(
        "copy (from read_csv(%s)) to %s (format parquet, compression zstd)"
            .formatted(literal(folder.resolve("*")), literal(parquet)));
  }

  static void convert(Path csv, Path parquet) {
    run(
        "copy (from read_csv(%s, types = {price: 'decimal(10,2)'})) to %s (format parquet)"
            .formatted(literal(csv), literal(parquet)));
  }

  /**
   * Returns a query for the rows of {@code loaded}, which fails if one does not meet a condition.
   */
  static String requiring(String condition) {
    return EVERY_ROW
        + " where case when %s then true else error('A value is wrong') end".formatted(condition);
  }

  static Totals totals(List<Path> parquet) {
    return totals(parquet, List.of(), EVERY_ROW);
  }

  /**
   * Returns the totals of some data files.
   *
   * @param deletes Iceberg's position delete files, which apply to data files of the same name
   * @param orders a query that gives the orders in {@code loaded}, which has the files' rows
   */
  static Totals totals(Collection<Path> data, Collection<Path> deletes, String orders) {
    String loaded =
        "from read_parquet(%s, filename = true, file_row_number = true)".formatted(list(data));
    if (!deletes.isEmpty()) {
      loaded +=
          " anti join (select file_path, pos from read_parquet(%s)) on parse_filename(filename) = parse_filename(file_path) and file_row_number = pos"
              .formatted(list(deletes));
    }
    String row =
        run("create view loaded as %s; select %s from (%s)".formatted(loaded, Totals.SQL, orders));
    return new Totals(Stream.of(row.strip().split(",")).map(Long::valueOf).toList());
  }

  private static String list(Collection<Path> files) {
    return files.stream().map(DuckDb::literal).collect(joining(", ", "[", "]"));
  }

  private static String run(String sql) {
    return Programs.run(command(sql)).expect(0).out();
  }

  private static ProcessBuilder command(String sql) {
    Path program = Conda.programs("duckdb", List.of("duckdb-cli")).resolve("duckdb");
    Path script = Programs.scratch().resolve("script.sql");
    Programs.unchecked(
        () -> Files.writeString(script, "set autoinstall_known_extensions = false; " + sql + ";"));
    return new ProcessBuilder(program.toString(), "-bail", "-csv", "-noheader")
        .redirectInput(script.toFile());
  }

  private static String literal(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }
}
