package dev.firn.read;

import dev.firn.source.SourceFile;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * The files of one task, which are neighbours in the batch.
 *
 * @param first the position of the first of them in the batch
 */
record Split(int first, List<SourceFile> files) implements InputPartition {
  /** Opening a file takes about as long as reading this many bytes. */
  private static final long OPEN_COST = 128L << 10;

  /** Each task writes its own data file, so tiny tasks would litter the table. */
  private static final long SMALLEST = 4L << 20;

  private static final long LARGEST = 256L << 20;
  private static final int USUAL_COMPRESSION = 4;
  private static final Pattern PACKED =
      Pattern.compile(
          "(?i)\\.(t?gz|bz2|zstd?|xz|lz4|snappy|br|deflate|zip|xlsx|parquet|orc|avro)$");

  /** Cuts a batch into tasks of about equal work, in whole waves for the cores at hand. */
  static List<Split> pack(List<SourceFile> files, int cores) {
    long total = files.stream().mapToLong(Split::work).sum();
    long waves = 1 + total / (LARGEST * cores);
    long tasks = Math.min(waves * cores, 1 + total / SMALLEST);
    long share = total / tasks + 1;

    List<Split> splits = new ArrayList<>();
    int first = 0;
    long before = 0;
    long task = 0;
    for (int i = 0; i < files.size(); i++) {
      long taskOfFile = (before + work(files.get(i)) / 2) / share;
      if (taskOfFile != task && i > first) {
        splits.add(new Split(first, List.copyOf(files.subList(first, i))));
        first = i;
      }
      task = taskOfFile;
      before += work(files.get(i));
    }
    splits.add(new Split(first, List.copyOf(files.subList(first, files.size()))));
    return splits;
  }

  private static long work(SourceFile file) {
    boolean compressed = PACKED.matcher(file.name()).find();
    return OPEN_COST + file.size() * (compressed ? USUAL_COMPRESSION : 1);
  }
}
