package dev.firn.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.firn.testing.Programs;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/**
 * Makes the files and settings of a first load. The first and the last file, which a guess samples,
 * are regular, and the files between them may have a surprise.
 */
final class RandomFirstLoad {
  private static final int ROWS = 30;

  private static final List<IntFunction<String>> VALUES =
      List.of(
          row -> String.valueOf(row * 7 - 20),
          row -> row + ".25",
          row -> "12345678901234567890." + row,
          row -> row % 2 == 0 ? "true" : "false",
          row -> "2026-03-%02d".formatted(1 + row % 28),
          row -> "2026-03-01 10:00:%02d".formatted(row),
          row -> "2026-03-01T10:00:%02dZ".formatted(row),
          row -> "%02d/04/2026".formatted(1 + row % 28),
          row -> "%02d/04/2026".formatted(1 + row % 12),
          row -> "%d.04.2026".formatted(1 + row % 28),
          row -> row + ",5",
          row -> "1.%03d".formatted(row),
          row -> "0" + row,
          row -> "word" + row,
          row -> row % 9 == 3 ? "N/A" : String.valueOf(row),
          row -> "");

  /** Values that fit some columns, change the type of others, or change only a note. */
  private static final List<String> SURPRISES =
      List.of(
          "7",
          "7.5",
          "007",
          "N/A",
          "",
          " ",
          "NaN",
          "9007199254740993",
          "1.234",
          "1,234",
          "1e3",
          "2026-03-01",
          "9999-12-31",
          "2026-03-01 00:00:00",
          "25/04/2026",
          "04/25/2026",
          "true",
          "6.1.7601",
          "0.12345678901234567890");

  private static final List<List<String>> SETTINGS =
      List.of(
          List.of("null_values=[N/A]"),
          List.of("types={c1: string}"),
          List.of("types={id: int, c2: double}"),
          List.of("on_error=rescue"),
          List.of("on_error=rescue", "types={c1: long}"),
          List.of("on_error=fail"),
          List.of("on_schema_change=hold"),
          List.of("timezone=Europe/Paris", "trim=true"),
          List.of("date_order=dmy"),
          List.of("drop_columns=[c1]"),
          List.of("mode=full_refresh"),
          List.of("partition_by=[c1]"),
          List.of("infer_types=false"));

  private final Random random;
  private final List<IntFunction<String>> columns = new ArrayList<>();
  private final boolean json;
  private final String delimiter;
  private final String suffix;
  private final boolean inFolders;
  final List<String> settings;

  RandomFirstLoad(long seed) {
    random = new Random(seed);
    random.nextLong();
    json = random.nextInt(3) == 0;
    delimiter = random.nextInt(3) == 0 ? ";" : ",";
    suffix = (json ? ".jsonl" : ".csv") + (random.nextInt(4) == 0 ? ".gz" : "");
    inFolders = random.nextInt(5) == 0;
    IntStream.range(0, 2 + random.nextInt(4)).forEach(column -> columns.add(pick(VALUES)));
    settings = random.nextBoolean() ? List.of() : pick(SETTINGS);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void writeTo(Path folder) {
    int count = 3 + random.nextInt(2);
    boolean allBad = random.nextInt(25) == 0;
    for (int file = 0; file < count; file++) {
      List<String> header = new ArrayList<>(List.of("id"));
      IntStream.rangeClosed(1, columns.size()).forEach(column -> header.add("c" + column));
      List<List<String>> rows = new ArrayList<>();
      for (int row = 0; row < ROWS; row++) {
        List<String> cells = new ArrayList<>(List.of(String.valueOf(file * ROWS + row)));
        for (IntFunction<String> column : columns) {
          cells.add(random.nextInt(10) == 0 ? "" : column.apply(row));
        }
        rows.add(cells);
      }
      int surprise = file == 0 || file == count - 1 ? -1 : random.nextInt(16);
      String text = withSurprise(allBad ? 0 : surprise, header, rows);
      write(folder.resolve((inFolders ? "month=0" + (file + 1) + "/" : "") + file + suffix), text);
    }
  }

  private String withSurprise(int surprise, List<String> header, List<List<String>> rows) {
    int column = 1 + random.nextInt(columns.size());
    switch (surprise) {
      case 0 -> {
        return text(header, rows) + (json ? "{\"id\":" : "1,2;3,4;5,6;7,8;9,10;11,12;13,14;15");
      }
      case 1 -> rows.clear();
      case 2 -> {
        header.add("late");
        String value = pick(List.of("", "1"));
        rows.forEach(row -> row.add(value));
      }
      case 3 -> header.set(column, pick(List.of("C" + column, "2026", "id")));
      case 4 -> {
        header.remove(column);
        rows.forEach(row -> row.remove(column));
      }
      case 5 -> {
        return json ? "" : text(rows.remove(0), rows);
      }
      case 6, 7, 8, 9, 10, 11 -> pick(rows).set(column, pick(SURPRISES));
      default -> {}
    }
    return text(header, rows);
  }

  private String text(List<String> header, List<List<String>> rows) {
    return json
        ? rows.stream().map(row -> asJson(header, row)).collect(joining())
        : asCsv(header) + rows.stream().map(this::asCsv).collect(joining());
  }

  private String asCsv(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.contains(delimiter) ? '"' + cell + '"' : cell)
        .collect(joining(delimiter, "", "\n"));
  }

  private static String asJson(List<String> header, List<String> cells) {
    return IntStream.range(0, header.size())
        .mapToObj(i -> "\"%s\":%s".formatted(header.get(i), asJson(cells.get(i))))
        .collect(joining(",", "{", "}\n"));
  }

  private static String asJson(String cell) {
    if (cell.isEmpty()) {
      return "null";
    }
    return cell.matches("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?") ? cell : '"' + cell + '"';
  }

  private void write(Path file, String text) {
    Programs.unchecked(
        () -> {
          Files.createDirectories(file.getParent());
          try (OutputStream plain = Files.newOutputStream(file);
              OutputStream out = suffix.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
            out.write(text.getBytes(UTF_8));
          }
          return file;
        });
  }
}
