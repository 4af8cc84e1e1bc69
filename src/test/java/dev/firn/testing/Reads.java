package dev.firn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.config.JobLoader;
import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.format.split.FileSlice;
import dev.firn.format.split.SliceLines;
import dev.firn.format.split.SliceReader;
import dev.firn.format.split.SliceReport;
import dev.firn.format.tabular.HeaderDetector;
import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.ObservedConventions;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.value.MapValue;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import dev.firn.source.spi.Declared;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.vector.RowBatch;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads a file as a first sync would, but without Spark: an inference pass determines the column
 * types, and a second pass reads the rows as those types.
 */
public final class Reads {

  /**
   * The result of reading a file: its columns, each as "name type", its rows, its notes, and the
   * reason why it is held, which is null if it loads.
   */
  public record Result(
      List<String> columns, List<List<Object>> rows, List<String> notes, HoldReason holdReason) {

    public Result assertColumns(String... expected) {
      assertThat(holdReason).isNull();
      assertThat(columns).containsExactly(expected);
      return this;
    }

    /** Asserts that the file loaded with these rows, each written as its values joined by "|". */
    public Result assertRows(String... expected) {
      assertThat(holdReason).isNull();
      assertThat(rows.stream().map(row -> row.stream().map(Reads::show).collect(joining("|"))))
          .containsExactly(expected);
      return this;
    }

    public void assertNote(String words) {
      assertThat(notes).anyMatch(note -> note.contains(words));
    }

    public void assertHeld(Integer line, String... words) {
      assertThat(holdReason).as("the hold reason of %s", this).isNotNull();
      assertThat(holdReason.reason()).contains(words);
      assertThat(holdReason.line()).isEqualTo(line == null ? null : Long.valueOf(line));
    }
  }

  private Reads() {}

  /** Returns the read settings for stream settings that are each given as key=value. */
  public static ReadSettings settings(String... settings) {
    List<String> assignments = Stream.of(settings).map("defaults."::concat).toList();
    return new JobLoader(Path.of(""), Map.of())
        .load(new JobLoader.Arguments(null, null, null, null, List.of(), assignments))
        .defaults()
        .reading();
  }

  public static Result file(String name, String text, String... settings) {
    return file(name, text.getBytes(UTF_8), settings);
  }

  public static Result file(String name, byte[] bytes, String... settings) {
    return file(name, bytes, settings(settings));
  }

  public static Result file(String name, byte[] bytes, ReadSettings reading) {
    return inSlices(1, name, bytes, reading).orElseThrow();
  }

  /**
   * Reads a file in the given number of slices. Returns empty if the slices do not join up to the
   * whole file in either pass.
   */
  public static Optional<Result> inSlices(
      int slices, String name, byte[] bytes, ReadSettings reading) {
    return inSlices(
        slices,
        new Bytes(bytes),
        new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH),
        reading);
  }

  /** Reads a file about which a manifest makes declarations. */
  public static Result declared(String name, byte[] bytes, Declared declared, String... settings) {
    SourceFile file = new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH);
    return inSlices(1, new Bytes(bytes), file.declaring(declared), settings(settings))
        .orElseThrow();
  }

  private static Optional<Result> inSlices(
      int slices, FileOpener source, SourceFile file, ReadSettings reading) {
    SchemaPlanner planner =
        new SchemaPlanner(new TargetSchema(List.of(), HeaderMapping.NONE, reading.values()));
    Optional<FileReport> inferred =
        drain(source, FileSlice.split(file, slices), reading, planner.target(), new ArrayList<>());
    if (inferred.isEmpty()) {
      return Optional.empty();
    }
    if (inferred.get() instanceof FileReport.Read read) {
      read.findings().parts().forEach(planner::learnHeaders);
      read.findings().parts().forEach(part -> planner.add(part, file.url()));
    }
    Map<String, Type> columns = new LinkedHashMap<>();
    planner.changes().forEach(column -> columns.put(column.name(), column.type()));
    if (reading.values().projection().jsonColumn() != null) {
      columns.put(reading.values().projection().jsonColumn(), Types.StringType.get());
    }
    if (reading.values().errorPolicy().rescues()) {
      columns.put(MetadataColumns.RESCUED, MetadataColumns.type(MetadataColumns.RESCUED));
    }
    reading
        .values()
        .projection()
        .sourceColumns()
        .forEach(name -> columns.put(name, MetadataColumns.type(name)));
    TargetSchema table =
        new TargetSchema(
                TypeMerging.schema(columns).columns(), planner.headerMapping(), reading.values())
            .withConventionsAndFrozen(planner.conventions(), Map.of());
    inferWhileWriting(source, FileSlice.split(file, slices), reading, table, planner.target())
        .ifPresent(
            report ->
                assertAlike(
                    whatDecidesTypes(report, reading), whatDecidesTypes(inferred.get(), reading)));
    List<FileSlice> counted =
        SliceLines.addTo(
            FileSlice.split(file, slices),
            reading,
            slice -> SliceLines.count(source, slice, reading, table));
    return read(source, counted, reading, table, planner.notes());
  }

  /** Returns the report of the inference that a first load in a single pass makes, if any. */
  private static Optional<FileReport> inferWhileWriting(
      FileOpener source,
      List<FileSlice> slices,
      ReadSettings settings,
      TargetSchema guess,
      TargetSchema withoutTable) {
    RowBatch batch = batchFor(guess);
    List<SliceReport> reports = new ArrayList<>();
    for (FileSlice slice : slices) {
      SliceReader opened =
          SliceReader.open(
              source,
              slice,
              settings,
              guess,
              file -> {
                file.putPlainValuesInto(batch);
                file.checkGuess(withoutTable);
              },
              Long.MAX_VALUE);
      try (FileRowReader file = opened.rows()) {
        while (file.next() != null) {
          batch.reset();
        }
        reports.add(file.inferred().map(opened::toSliceReport).orElse(SliceReport.UNREAD));
      }
    }
    return SliceReport.join(slices.get(0).file(), reports, settings);
  }

  private static List<Object> whatDecidesTypes(FileReport report, ReadSettings settings) {
    FileReport.Read read = (FileReport.Read) report;
    return List.of(
        read.records(),
        HeaderDetector.foundNoHeader(read.notes()),
        read.findings()
            .columns()
            .map(
                column ->
                    settings.values().types().containsKey(column.name())
                        ? List.of(column.header(), column.conventions())
                        : column)
            .toList());
  }

  private static RowBatch batchFor(TargetSchema target) {
    return RowBatch.of(
        target.columns().stream().map(NestedField::type).toList(), json -> new Object[2]);
  }

  /** Reads a file into a table that has one column, v. */
  public static Result into(String type, String name, String text, String... settings) {
    return into(type, name, text.getBytes(UTF_8), ObservedConventions.NONE, settings);
  }

  public static Result into(
      String type, String name, byte[] bytes, ObservedConventions shown, String... settings) {
    ReadSettings reading = settings(settings);
    TargetSchema target =
        new TargetSchema(
                TypeMerging.schema(Map.of("v", TypeNames.parse(type).orElseThrow())).columns(),
                HeaderMapping.NONE,
                reading.values())
            .withConventionsAndFrozen(shown, Map.of());
    return read(
            new Bytes(bytes),
            List.of(
                FileSlice.whole(new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH))),
            reading,
            target,
            List.of())
        .orElseThrow();
  }

  /** Only compares the two ways to read a file into a column v, which may need a promotion. */
  public static void bothWaysInto(Type type, String name, byte[] bytes, ReadSettings reading) {
    drain(
        new Bytes(bytes),
        List.of(FileSlice.whole(new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH))),
        reading,
        new TargetSchema(
            TypeMerging.schema(Map.of("v", type)).columns(), HeaderMapping.NONE, reading.values()),
        new ArrayList<>());
  }

  /** Runs only the inference pass on a file, as for a table that has no columns yet. */
  public static FileReport infer(FileOpener source, SourceFile file, ReadSettings settings) {
    return drain(
            source,
            List.of(FileSlice.whole(file)),
            settings,
            new TargetSchema(List.of(), HeaderMapping.NONE, settings.values()),
            new ArrayList<>())
        .orElseThrow();
  }

  private static Optional<Result> read(
      FileOpener source,
      List<FileSlice> slices,
      ReadSettings settings,
      TargetSchema target,
      List<String> earlierNotes) {
    List<List<Object>> rows = new ArrayList<>();
    return drain(source, slices, settings, target, rows)
        .map(report -> result(report, rows, target, earlierNotes));
  }

  private static Result result(
      FileReport report, List<List<Object>> rows, TargetSchema target, List<String> earlierNotes) {
    List<String> columns =
        target.columns().stream()
            .map(column -> column.name() + " " + TypeNames.of(column.type()))
            .toList();
    if (report instanceof FileReport.Bad bad) {
      return new Result(columns, List.of(), earlierNotes, bad.holdReason());
    }
    FileReport.Read read = (FileReport.Read) report;
    assertThat(read.complete()).isEqualTo(read.findings().firstMismatch().isEmpty());
    return new Result(
        columns,
        rows,
        Stream.concat(earlierNotes.stream(), read.notes().stream()).toList(),
        read.findings().firstMismatch().orElse(null));
  }

  /** Reads the slices twice, and asserts that the shortcut for plain values changes nothing. */
  private static Optional<FileReport> drain(
      FileOpener source,
      List<FileSlice> slices,
      ReadSettings settings,
      TargetSchema target,
      List<List<Object>> rows) {
    Optional<FileReport> byRules = drain(source, slices, settings, target, rows, null);
    RowBatch batch = batchFor(target);
    List<List<Object>> plainRows = new ArrayList<>();
    Optional<FileReport> withShortcut = drain(source, slices, settings, target, plainRows, batch);
    assertThat(plainRows).hasSameSizeAs(rows);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(show(plainRows.get(i))).isEqualTo(show(rows.get(i)));
    }
    assertAlike(withShortcut.orElse(null), byRules.orElse(null));
    return byRules;
  }

  /** Compares two objects field by field. That is slow, so equal serialised forms are enough. */
  private static void assertAlike(Object actual, Object expected) {
    if (!Arrays.equals(
        SerializationUtils.serialize((Serializable) actual),
        SerializationUtils.serialize((Serializable) expected))) {
      assertThat(actual).usingRecursiveComparison().isEqualTo(expected);
    }
  }

  private static Optional<FileReport> drain(
      FileOpener source,
      List<FileSlice> slices,
      ReadSettings settings,
      TargetSchema target,
      List<List<Object>> rows,
      RowBatch batch) {
    List<SliceReport> reports = new ArrayList<>();
    for (FileSlice slice : slices) {
      SliceReader opened =
          SliceReader.open(
              source,
              slice,
              settings,
              target,
              file -> file.putPlainValuesInto(batch),
              Long.MAX_VALUE);
      try (FileRowReader file = opened.rows()) {
        for (Object[] row = file.next(); row != null; row = file.next()) {
          putIfPresent(row, target, MetadataColumns.LINE, file.line());
          putIfPresent(row, target, MetadataColumns.ENTRY, file.entryName());
          rows.add(Arrays.asList(batch == null ? row.clone() : withPlainValues(row, batch)));
        }
        reports.add(opened.toSliceReport(file.report()));
      }
    }
    return SliceReport.join(slices.get(0).file(), reports, settings);
  }

  private static void putIfPresent(Object[] row, TargetSchema target, String column, Object value) {
    if (target.isMetadata(column) && target.position(column) >= 0) {
      row[target.position(column)] = value;
    }
  }

  private static Object[] withPlainValues(Object[] row, RowBatch batch) {
    Object[] all = row.clone();
    for (int i = 0; i < all.length; i++) {
      if (!batch.vector(i).isNull(batch.size())) {
        all[i] = batch.vector(i).get(batch.size());
      }
    }
    batch.keepRow();
    if (batch.isFull()) {
      batch.reset();
    }
    return all;
  }

  private static String show(Object value) {
    if (value instanceof Object[] struct) {
      return Stream.of(struct).map(Reads::show).collect(joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Reads::show).collect(joining(", ", "[", "]"));
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof MapValue map
        ? show(map.keys()) + "->" + show(map.values())
        : String.valueOf(value);
  }

  /** A source that consists of one file in memory. */
  public record Bytes(byte[] bytes) implements FileOpener {
    @Override
    public InputStream read(SourceFile file, long offset) {
      return new ByteArrayInputStream(bytes, (int) offset, bytes.length);
    }

    @Override
    public String relativePath(SourceFile file) {
      return file.url().substring("mem:/".length());
    }
  }
}
