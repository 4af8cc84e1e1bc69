package dev.firn.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/** Writes ORC files of any schema. */
public final class OrcFiles {
  private static final Configuration SETTINGS = new Configuration(false);

  /** Sets the first row of each vector to the values of the file's row with the given number. */
  @FunctionalInterface
  public interface Filler {
    void fill(ColumnVector[] columns, int row);
  }

  private OrcFiles() {}

  public static byte[] of(String fields, int rows, int rowsPerStripe, Filler filler) {
    TypeDescription schema = TypeDescription.fromString("struct<" + fields + ">");
    Path file = Programs.scratch().resolve("file");
    return Programs.unchecked(
        () -> {
          try (Writer writer =
              OrcFile.createWriter(
                  new org.apache.hadoop.fs.Path(file.toUri()),
                  OrcFile.writerOptions(SETTINGS)
                      .setSchema(schema)
                      .compress(CompressionKind.NONE)
                      .useUTCTimestamp(true)
                      .setProlepticGregorian(true))) {
            VectorizedRowBatch batch = schema.createRowBatch(1);
            for (int i = 0; i < rows; i++) {
              if (i > 0 && i % rowsPerStripe == 0) {
                writer.writeIntermediateFooter();
              }
              batch.reset();
              filler.fill(batch.cols, i);
              batch.size = 1;
              writer.addRowBatch(batch);
            }
          }
          byte[] bytes = Files.readAllBytes(file);
          Files.delete(file);
          return bytes;
        });
  }
}
