package dev.firn.read.spark;

import static java.util.Objects.requireNonNull;

import dev.firn.diagnostics.Failure;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.ParsingOpener;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * The plan for reading one file with a Spark data source, which the driver sends to the tasks. The
 * task that has the file computes all the partitions of the file's DataFrame itself, in order.
 */
public final class SparkFile implements Serializable {
  private static final ClassTag<Frame> FRAME = ClassTag.apply(Frame.class);

  private final String path;

  /** The serialised {@link Frame}. Every task gets this, but only one task needs to decode it. */
  private final byte[] frame;

  private final @Nullable RuntimeException failure;

  /** Keeps the broadcast variables in the frame reachable, so that Spark does not delete them. */
  @SuppressWarnings("unused")
  private final transient @Nullable Frame onDriver;

  /**
   * A DataFrame in a form that a task can compute.
   *
   * @param opened whether the data source opened the file while the driver planned the DataFrame
   */
  record Frame(
      StructType schema,
      RDD<InternalRow> rows,
      List<Partition> partitions,
      SourceFileSystem.Mount mount,
      boolean opened)
      implements Serializable {

    Iterator<InternalRow> iterator() {
      Iterator<Partition> waiting = partitions.iterator();
      return new Iterator<>() {
        private scala.collection.@Nullable Iterator<InternalRow> current;

        @Override
        public boolean hasNext() {
          while (current == null || !current.hasNext()) {
            if (!waiting.hasNext()) {
              return false;
            }
            current = rows.iterator(waiting.next(), TaskContext.get());
          }
          return true;
        }

        @Override
        public InternalRow next() {
          return requireNonNull(current).next();
        }
      };
    }
  }

  private SparkFile(String path, @Nullable Frame frame, @Nullable RuntimeException failure) {
    this.path = path;
    this.frame =
        frame == null
            ? new byte[0]
            : JavaUtils.bufferToArray(
                SparkEnv.get().closureSerializer().newInstance().serialize(frame, FRAME));
    this.failure = failure;
    this.onDriver = frame;
  }

  static SparkFile of(
      SourceFileSystem.Mount mount,
      String path,
      Dataset<Row> rows,
      String format,
      BooleanSupplier opened) {
    RDD<InternalRow> rdd = rows.queryExecution().toRdd();
    if (shuffles(rdd)) {
      throw Failure.userError(
          "The data source %s shuffles the rows that it reads, which reader: spark cannot run. Use another data source."
              .formatted(format));
    }
    List<Partition> partitions = List.of(rdd.partitions());
    return new SparkFile(
        path, new Frame(rows.schema(), rdd, partitions, mount, opened.getAsBoolean()), null);
  }

  /** Returns the plan for a file without bytes, which is never parsed. */
  static SparkFile empty(String path) {
    return new SparkFile(path, null, null);
  }

  /** Returns a plan that throws in the task, so that the file gets its report like any other. */
  static SparkFile failing(String path, RuntimeException failure) {
    return new SparkFile(path, null, failure);
  }

  private static boolean shuffles(RDD<?> rdd) {
    return rdd.dependencies()
        .exists(parent -> !(parent instanceof NarrowDependency) || shuffles(parent.rdd()));
  }

  /**
   * Returns the opener through which a task reads the file.
   *
   * @param bytes opens the file for firn's own checks
   */
  public ParsingOpener opener(SourceFile file, Source source, FileOpener bytes) {
    return new ParsingOpener() {
      @Override
      public Format.Records parse(OpenFile start, RecordBuilder builder) throws IOException {
        Frame planned = frame();
        planned.mount().open();
        return new SparkRecords(planned, path, file, source, start, builder);
      }

      @Override
      public InputStream read(SourceFile wanted, long offset) {
        return bytes.read(wanted, offset);
      }

      @Override
      public String relativePath(SourceFile wanted) {
        return bytes.relativePath(wanted);
      }
    };
  }

  private Frame frame() {
    if (failure != null) {
      // A BadFileException loses some of its fields when it is serialised.
      throw failure instanceof BadFileException bad
          ? new BadFileException(bad.baseReason())
          : failure;
    }
    return SparkEnv.get()
        .closureSerializer()
        .newInstance()
        .deserialize(ByteBuffer.wrap(frame), Thread.currentThread().getContextClassLoader(), FRAME);
  }
}
