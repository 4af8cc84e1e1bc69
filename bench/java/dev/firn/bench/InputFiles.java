package dev.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.firn.bench.Input.Format;
import dev.firn.testing.Build;
import dev.firn.testing.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;

/** Writes the files of each {@link Input} on first use, and keeps them for later runs. */
final class InputFiles {
  private static final int BUFFER = 1 << 16;

  private InputFiles() {}

  /** Returns the input's root folder, after generating its files if they do not exist yet. */
  static Path folder(Input input) {
    Path folder = Build.folder().resolve("data").resolve(input.name());
    if (Files.exists(folder)) {
      return folder;
    }
    return Programs.unchecked(
        () -> {
          // A run that is stopped halfway must not leave a folder that looks like a complete input.
          Path draft = folder.resolveSibling(input.name() + ".draft");
          FileUtils.deleteDirectory(draft.toFile());
          fill(draft, input);
          return Files.move(draft, folder);
        });
  }

  /**
   * Reads every file below the folder into the page cache. Otherwise the first program to be timed
   * would wait for the disk, and the others would not.
   */
  static void cache(Path folder) {
    for (Path file : under(folder)) {
      Programs.unchecked(() -> Files.copy(file, OutputStream.nullOutputStream()));
    }
  }

  /** Returns every file at any depth below the folder, sorted by path. */
  static List<Path> under(Path folder) {
    return Programs.unchecked(
        () -> {
          try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
          }
        });
  }

  private static void fill(Path folder, Input input) throws IOException {
    long firstId = 1;
    for (String stream : input.streamNames()) {
      Files.createDirectories(folder.resolve(stream));
      for (int number = 0; number < input.files(); number++) {
        Path file = folder.resolve(path(stream, number, input.format()));
        if (input.copies() > 1) {
          link(folder(input.withCopies(1)).resolve(folder.relativize(file)), file, input.copies());
        } else if (input.format() == Format.PARQUET) {
          DuckDb.convert(
              folder(input.as(Format.CSV)).resolve(path(stream, number, Format.CSV)), file);
        } else {
          try (OutputStream out = open(file, input.format())) {
            write(out, input, firstId);
          }
        }
        firstId += input.ordersInAFile();
      }
    }
  }

  private static String path(String stream, int number, Format format) {
    return "%s/part-%05d.%s".formatted(stream, number, format.extension);
  }

  private static void link(Path original, Path name, int copies) throws IOException {
    for (int copy = 0; copy < copies; copy++) {
      Files.createLink(name.resolveSibling(copy + "-" + name.getFileName()), original);
    }
  }

  private static OutputStream open(Path file, Format format) throws IOException {
    OutputStream plain = Files.newOutputStream(file);
    return format == Format.GZIP_CSV ? new QuickGzip(plain) : plain;
  }

  private static void write(OutputStream out, Input input, long firstId) throws IOException {
    boolean json = input.format() == Format.JSON_LINES;
    boolean wide = input.shape() == Input.Shape.WIDE;
    StringBuilder text =
        new StringBuilder(json ? "" : wide ? WideRows.csvHeader() : Order.CSV_HEADER);
    long lastId = firstId + input.ordersInAFile() - 1;
    for (long id = firstId; id <= lastId; id++) {
      Order order = input.order(id);
      if (json) {
        order.appendJson(text);
      } else if (wide) {
        WideRows.appendCsv(order, text);
      } else {
        order.appendCsv(text);
      }
      if (text.length() >= BUFFER || id == lastId) {
        out.write(text.toString().getBytes(UTF_8));
        text.setLength(0);
      }
    }
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, BUFFER);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
