package dev.firn.write.parquet;

import java.io.Serializable;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Where and how the tasks of one write make their data files.
 *
 * @param dictionaryBytes the size above which a column chunk gives up its dictionary
 * @param fileBytes the size at which a data file is closed and the next begins
 * @param memory the bytes that all of a task's open data files may buffer together
 * @param openFiles how many data files, each of another partition, a task may have open
 * @param sorted whether each task's rows arrive sorted by partition
 */
public record DataFileSettings(
    FileIO io,
    LocationProvider locations,
    Schema schema,
    PartitionSpec spec,
    MetricsConfig metrics,
    String codec,
    int zstdLevel,
    int dictionaryBytes,
    long rowGroupBytes,
    long fileBytes,
    long memory,
    int openFiles,
    boolean sorted)
    implements Serializable {}
