package dev.firn.cursor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Reads and writes the cursor table's data files, without Spark. */
final class CursorFiles {
  private CursorFiles() {}

  static void read(Table cursor, FileScanTask file, Consumer<Record> rows) {
    read(cursor, cursor.schema(), file, rows);
  }

  static void read(Table cursor, Schema columns, FileScanTask file, Consumer<Record> rows) {
    GenericDeleteFilter deletes =
        new GenericDeleteFilter(cursor.io(), file, cursor.schema(), columns);
    Schema schema = deletes.requiredSchema();
    try (CloseableIterable<Record> stored =
        Parquet.read(
                cursor.io().newInputFile(file.file().location(), file.file().fileSizeInBytes()))
            .project(schema)
            .createReaderFunc(parquet -> GenericParquetReaders.buildReader(schema, parquet))
            .build()) {
      deletes.filter(stored).forEach(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows are given what takes them. */
  static DataFile write(Table cursor, Consumer<Consumer<Record>> rows) {
    String location = cursor.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    try {
      DataWriter<Record> writer =
          Parquet.writeData(cursor.io().newOutputFile(location))
              .forTable(cursor)
              .createWriterFunc((schema, parquet) -> GenericParquetWriter.create(schema, parquet))
              .build();
      try (writer) {
        rows.accept(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
