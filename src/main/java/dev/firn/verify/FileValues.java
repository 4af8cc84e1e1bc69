package dev.firn.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.firn.format.FileReport;
import dev.firn.read.BatchReader;
import dev.firn.read.BatchScan;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.spi.SourceFile;
import dev.firn.write.spark.SparkNamespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Reads the files' side of the comparison: each load's file again, as it was read for the load. */
record FileValues(BatchReader reader, LoadFinder finder, ComparedRows compared) {
  /** The columns that say which loads a row belongs to. {@link #keyOf} gives a load's values. */
  static final List<String> KEY = List.of("reading", "file");

  static final String LINE = "line";
  static final String ENTRY = "entry";

  /**
   * What an action has made of the files' rows.
   *
   * @param unreadable why some loads' files did not give all their rows, so that the result says
   *     nothing about them
   */
  record Outcome<T>(T result, Map<Load, String> unreadable) {}

  static List<Object> keyOf(Load load) {
    return List.of(load.reading().number(), load.file().url());
  }

  /**
   * Runs an action that uses all the rows of the loads' files once.
   *
   * @param withPlaces whether the rows need their {@link #LINE} and {@link #ENTRY}
   */
  <T> Outcome<T> read(List<Load> loads, boolean withPlaces, Function<Dataset<Row>, T> action) {
    Map<Reading, List<Load>> groups =
        loads.stream().collect(groupingBy(Load::reading, LinkedHashMap::new, toList()));
    while (true) {
      Map<Reading, BatchScan> scans = new LinkedHashMap<>();
      try {
        List<Dataset<Row>> parts = new ArrayList<>();
        groups.forEach(
            (reading, group) -> {
              TargetSchema target = reading.target(withPlaces);
              BatchScan scan =
                  reader.readAgain(filesOf(group), reading.settings(withPlaces), target);
              scans.put(reading, scan);
              parts.add(shape(scan.rows(), reading, target));
            });
        T result = action.apply(union(parts));
        // A file whose slices do not fit together is read whole in the next round.
        if (scans.values().stream().filter(reader::mustReadAgain).toList().isEmpty()) {
          Map<Load, String> unreadable = new HashMap<>();
          scans.forEach(
              (reading, scan) ->
                  addUnreadable(requireNonNull(groups.get(reading)), scan.reports(), unreadable));
          return new Outcome<>(result, unreadable);
        }
      } finally {
        scans.values().forEach(BatchScan::close);
      }
    }
  }

  private static List<SourceFile> filesOf(List<Load> loads) {
    return loads.stream().map(Load::file).distinct().toList();
  }

  /** Joins the halves, because Spark analyses the whole plan again at each union. */
  private static Dataset<Row> union(List<Dataset<Row>> parts) {
    int half = parts.size() / 2;
    return half == 0
        ? parts.get(0)
        : union(parts.subList(0, half)).union(union(parts.subList(half, parts.size())));
  }

  private Dataset<Row> shape(Dataset<Row> read, Reading reading, TargetSchema target) {
    List<String> names = List.of(read.columns());
    Function<String, Column> named =
        name ->
            names.contains(name) || target.isMetadata(name)
                ? functions.col(SparkNamespace.quote(name))
                : functions.lit(null);
    SchemaCasts casts = finder.castsOf(reading);
    Map<NestedField, Column> values = new HashMap<>();
    List<Column> dropped = new ArrayList<>();
    for (NestedField column : reading.schema().columns()) {
      if (names.contains(column.name()) && !MetadataColumns.isStamped(column.name())) {
        SchemaCasts.Converted now = casts.convert(column, named.apply(column.name()));
        if (now.column() != null) {
          values.put(now.column(), now.values());
        }
        // Dropping _source_line or _source_entry loses none of the file's values.
        if (!target.projection().sourceColumns().contains(column.name())) {
          dropped.addAll(now.dropped());
        }
      }
    }
    Function<String, Column> place =
        name -> target.isMetadata(name) ? named.apply(name) : functions.lit(null);
    return read.select(
        Stream.concat(
                Stream.of(
                    functions.lit(reading.number()).as(KEY.get(0)),
                    named.apply(MetadataColumns.FILE).as(KEY.get(1)),
                    place.apply(MetadataColumns.LINE).cast("bigint").as(LINE),
                    place.apply(MetadataColumns.ENTRY).cast("string").as(ENTRY)),
                compared.select(
                    named.apply(MetadataColumns.ID),
                    dropped.stream(),
                    column -> values.getOrDefault(column, SchemaCasts.nulls(column))))
            .toArray(Column[]::new));
  }

  private static void addUnreadable(
      List<Load> loads, List<FileReport> reports, Map<Load, String> unreadable) {
    List<SourceFile> files = filesOf(loads);
    Map<SourceFile, String> problems = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      SourceFile file = files.get(i);
      problemIn(reports.get(i)).ifPresent(problem -> problems.put(file, problem));
    }
    loads.forEach(
        load ->
            Optional.ofNullable(problems.get(load.file()))
                .ifPresent(problem -> unreadable.put(load, problem)));
  }

  private static Optional<String> problemIn(FileReport report) {
    if (report instanceof FileReport.Bad bad) {
      return Optional.of(cannotBeRead(bad.holdReason()));
    }
    if (!(report instanceof FileReport.Read read)) {
      return Optional.of("the file changed while it was being compared");
    }
    return read.complete()
        ? Optional.empty()
        : Optional.of(
            read.findings()
                .firstMismatch()
                .map(FileValues::cannotBeRead)
                .orElse("the file has values in a column that the table lacks"));
  }

  private static String cannotBeRead(HoldReason why) {
    return "the file cannot be read again%s: %s"
        .formatted(why.line() == null ? "" : ", at line " + why.line(), why.reason());
  }
}
