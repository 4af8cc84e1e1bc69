package dev.firn.write;

import dev.firn.catalog.DataFiles;
import dev.firn.read.RowSink;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;

/** Writes a task's rows as data files of a plain table. A task that fails leaves none. */
record DataFileSink(
    FileIO io,
    LocationProvider locations,
    Schema schema,
    PartitionSpec spec,
    MetricsConfig metrics,
    String codec,
    long rowGroupBytes,
    long fileBytes)
    implements RowSink<DataFileSink.Written> {
  /** Iceberg's data files can be serialized, though their interface does not say so. */
  record Written(DataFile file) implements Serializable {}

  static DataFileSink of(Pin pin) {
    Map<String, String> properties = pin.metadata().properties();
    return new DataFileSink(
        pin.table().io(),
        pin.table().locationProvider(),
        pin.schema(),
        pin.metadata().spec(),
        MetricsConfig.forTable(pin.table()),
        codec(properties),
        PropertyUtil.propertyAsLong(
            properties,
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT),
        DataFiles.targetSize(properties));
  }

  static String codec(Map<String, String> properties) {
    return properties
        .getOrDefault(
            TableProperties.PARQUET_COMPRESSION, TableProperties.PARQUET_COMPRESSION_DEFAULT)
        .toLowerCase(Locale.ROOT);
  }

  @Override
  public List<Written> take(PartitionReader<InternalRow> rows) throws IOException {
    List<String> begun = new ArrayList<>();
    List<Written> written = new ArrayList<>();
    try {
      boolean more = rows.next();
      while (more) {
        String location = locations.newDataLocation(UUID.randomUUID() + ".parquet");
        begun.add(location);
        try (ParquetDataFile file = new ParquetDataFile(this, location)) {
          do {
            file.add(rows.get());
            more = rows.next();
          } while (more && !file.isFull());
          written.add(new Written(file.finish()));
        }
      }
      return written;
    } catch (IOException | RuntimeException | Error e) {
      // An interrupted thread could make no request.
      boolean interrupted = Thread.interrupted();
      begun.forEach(this::delete);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      throw e;
    }
  }

  void delete(String location) {
    try {
      io.deleteFile(location);
    } catch (RuntimeException leftBehind) {
      // No snapshot has the file, so it only takes up room.
    }
  }

  @Override
  public void release() {
    io.close();
  }
}
