package dev.firn.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet files of any schema. */
public final class ParquetFiles {
  private ParquetFiles() {}

  /**
   * Returns whether the Parquet library of this Spark version can parse the given field
   * definitions.
   */
  public static boolean knows(String fields) {
    try {
      MessageTypeParser.parseMessageType("message m { " + fields + " }");
      return true;
    } catch (IllegalArgumentException unknown) {
      return false;
    }
  }

  public static byte[] of(String fields, int rows, BiConsumer<Group, Integer> fill) {
    return of(fields, Map.of(), rows, fill);
  }

  public static byte[] of(
      String fields, Map<String, String> metadata, int rows, BiConsumer<Group, Integer> fill) {
    return of(fields, writer -> writer.withExtraMetaData(metadata), rows, fill);
  }

  public static byte[] of(
      String fields,
      UnaryOperator<ExampleParquetWriter.Builder> options,
      int rows,
      BiConsumer<Group, Integer> fill) {
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    Path file = Programs.scratch().resolve("file");
    return Programs.unchecked(
        () -> {
          try (var writer =
              options
                  .apply(
                      ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(file.toUri()))
                          .withType(schema)
                          .withRowGroupSize(1L << 20))
                  .build()) {
            for (int i = 0; i < rows; i++) {
              Group row = new SimpleGroup(schema);
              fill.accept(row, i);
              writer.write(row);
            }
          }
          byte[] bytes = Files.readAllBytes(file);
          Files.delete(file);
          return bytes;
        });
  }
}
