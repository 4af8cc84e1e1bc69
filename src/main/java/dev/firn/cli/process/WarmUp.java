package dev.firn.cli.process;

import dev.firn.util.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Loads the libraries' classes on another thread, shortly before they are needed. Most of the time
 * of a short Spark job is spent loading classes, on one core. Each step here does a trivial piece
 * of work in memory, and its result is thrown away.
 */
final class WarmUp {
  private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

  /** Runs a step after the earlier ones. A failure is left for the real work to meet and report. */
  synchronized void add(Runnable step) {
    last =
        last.thenRunAsync(step, work -> new DaemonThreads("firn-warm-up").newThread(work).start())
            .exceptionally(ignored -> null);
  }

  synchronized void await() {
    last.join();
  }

  /** Loads Scala's reflection, with which Spark 4 finds its session builder. */
  static void sessionBuilder() {
    SparkSession.builder();
  }

  /** Loads Spark SQL's functions, its parser and its code generator. */
  static void sparkSql() {
    FunctionRegistry.builtin();
    CatalystSqlParser$.MODULE$.parseMultipartIdentifier("`a`.`b`");
    UnsafeProjection.create(new DataType[] {DataTypes.LongType, DataTypes.StringType});
  }

  /** Loads Iceberg's writers of Parquet files and of manifests. */
  static void icebergWriters() {
    Schema schema = new Schema(Types.NestedField.optional(1, "a", Types.StringType.get()));
    PartitionSpec spec = PartitionSpec.unpartitioned();
    try (ManifestWriter<DataFile> manifest =
        ManifestFiles.write(2, spec, new InMemoryOutputFile("manifest.avro"), 1L)) {
      DataWriter<Record> file =
          Parquet.writeData(new InMemoryOutputFile("data.parquet"))
              .schema(schema)
              .withSpec(spec)
              .set(TableProperties.PARQUET_COMPRESSION, "zstd")
              .createWriterFunc((columns, parquet) -> GenericParquetWriter.create(columns, parquet))
              .build();
      try (file) {
        file.write(GenericRecord.create(schema).copy("a", ""));
      }
      manifest.add(file.toDataFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
