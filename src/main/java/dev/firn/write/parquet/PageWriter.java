package dev.firn.write.parquet;

import static java.util.Objects.requireNonNull;

import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import dev.firn.write.commit.NewDataFiles;
import dev.firn.write.parquet.Partitioner.Partition;
import dev.firn.write.parquet.Partitioner.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.parquet.schema.MessageType;

/**
 * Writes the rows of one task as Parquet data files, with a file open for each partition that is in
 * use. When there are too many, the file that has gone longest without a row is closed. Closing the
 * writer before {@link #finish} deletes its files.
 */
public final class PageWriter implements AutoCloseable {
  private final DataFileSettings settings;
  private final MessageType schema;
  private final Partitioner partitioner;
  private final PageCompressor compressor;
  private final int[] scratch = new int[RowBatch.MAX_ROWS];

  /** The open files, with the least recently used first. */
  private final Map<Partition, ParquetDataFile> open = new LinkedHashMap<>(16, 0.75f, true);

  /** The partitions whose file was closed to make room for another. */
  private final Set<Partition> evicted = new HashSet<>();

  private final List<String> begun = new ArrayList<>();
  private final List<DataFile> finished = new ArrayList<>();
  private int reopened;
  private long memory;

  public PageWriter(DataFileSettings settings) {
    this.settings = settings;
    this.schema = ParquetSchema.of(settings.schema());
    this.partitioner = new Partitioner(settings.schema(), settings.spec());
    this.compressor = new PageCompressor(settings.codec(), settings.zstdLevel());
  }

  /**
   * Writes a batch of rows. Returns false if the task's rows are scattered over so many partitions
   * that they would make many small files. The caller must then give up, and write the rows sorted
   * by partition.
   *
   * @param vectors a vector for each of the table's columns
   */
  public boolean write(List<ValueVector> vectors, int rows) throws IOException {
    Map<Partition, Selection> groups = partitioner.group(vectors, rows);
    if (!settings.sorted()
        && (groups.size() > settings.openFiles() || reopened > settings.openFiles())) {
      return false;
    }
    // Mark the batch's partitions as used, so that none is evicted for another.
    groups.keySet().forEach(open::get);
    for (Map.Entry<Partition, Selection> group : groups.entrySet()) {
      ParquetDataFile file = fileOf(group.getKey());
      memory -= file.memory();
      file.add(vectors, group.getValue().rows, group.getValue().count, scratch);
      memory += file.memory();
      if (file.isFull()) {
        finishFile(group.getKey());
      }
      while (memory > settings.memory()) {
        ParquetDataFile largest =
            Collections.max(open.values(), Comparator.comparingLong(ParquetDataFile::memory));
        memory -= largest.memory();
        largest.endRowGroup();
      }
    }
    return true;
  }

  private ParquetDataFile fileOf(Partition partition) throws IOException {
    ParquetDataFile file = open.get(partition);
    if (file != null) {
      return file;
    }
    if (open.size() >= settings.openFiles()) {
      Partition leastRecent = open.keySet().iterator().next();
      finishFile(leastRecent);
      evicted.add(leastRecent);
    }
    reopened += evicted.remove(partition) ? 1 : 0;
    String name = UUID.randomUUID() + ".parquet";
    String location =
        settings.spec().isUnpartitioned()
            ? settings.locations().newDataLocation(name)
            : settings.locations().newDataLocation(settings.spec(), partition, name);
    begun.add(location);
    file = new ParquetDataFile(settings, schema, partition, location, compressor);
    open.put(partition, file);
    return file;
  }

  private void finishFile(Partition partition) throws IOException {
    try (ParquetDataFile file = requireNonNull(open.remove(partition))) {
      memory -= file.memory();
      finished.add(file.finish());
    }
  }

  /** Ends the open files, so that the rows that follow go into new ones. */
  public void startNewFiles() throws IOException {
    for (Partition partition : List.copyOf(open.keySet())) {
      finishFile(partition);
    }
    evicted.clear();
  }

  /**
   * Ends the open files, and returns all the files that were written. They now belong to the
   * caller.
   */
  public List<DataFile> finish() throws IOException {
    startNewFiles();
    begun.clear();
    return finished;
  }

  @Override
  public void close() {
    // Clear any interrupt for a moment, or the requests that delete the files would fail.
    boolean interrupted = Thread.interrupted();
    open.values().forEach(ParquetDataFile::close);
    open.clear();
    begun.forEach(location -> NewDataFiles.delete(settings.io(), location));
    begun.clear();
    compressor.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
