package dev.firn.read.spark;

import static java.util.Objects.requireNonNull;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.TypedValues;
import dev.firn.job.ReadSettings;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Passes the rows of one file's DataFrame to a {@link RecordBuilder}, in a task. */
final class SparkRecords implements Format.Records {
  private final SparkFile.Frame frame;
  private final String path;
  private final SourceFile file;
  private final Source source;
  private final OpenFile start;
  private final ReadSettings.Spark reader;
  private final RecordBuilder builder;
  private final TypedValues values;
  private final SparkTypes types;
  private final List<SparkTypes.Field> fields = new ArrayList<>();
  private final @Nullable Object[] record;
  private final Consumer<@Nullable Object[]> columns;
  private final Iterator<InternalRow> rows;
  private final SourceStream.Watch watch;

  SparkRecords(
      SparkFile.Frame frame,
      String path,
      SourceFile file,
      Source source,
      OpenFile start,
      RecordBuilder builder) {
    this.frame = frame;
    this.path = path;
    this.file = file;
    this.source = source;
    this.start = start;
    this.reader = requireNonNull(start.settings().spark());
    this.builder = builder;
    this.values = new TypedValues(start, builder, Map.of());
    this.types =
        new SparkTypes(values, builder, Map.entry(path, file.url()), fieldsWithoutValues());
    for (StructField field : frame.schema().fields()) {
      fields.add(types.column(field, fields.size()));
    }
    this.record = new Object[fields.size()];
    this.columns =
        values.declare(
            List.of(frame.schema().fieldNames()),
            fields.stream().map(SparkTypes.Field::type).toList());
    this.rows = frame.iterator();
    this.watch = SourceStream.watch(file);
  }

  private Set<List<Integer>> fieldsWithoutValues() {
    if (!GuessedTypes.appliesTo(reader)) {
      return Set.of();
    }
    GuessedTypes guesses = new GuessedTypes(frame.schema(), builder.target());
    try (SourceStream.Watch early = SourceStream.watch(file)) {
      Iterator<InternalRow> all = frame.iterator();
      while (!guesses.withoutValues().isEmpty()) {
        InternalRow row = nextRow(all, early);
        if (row == null) {
          break;
        }
        guesses.add(row);
      }
    }
    return guesses.withoutValues();
  }

  @Override
  public boolean next() throws IOException {
    InternalRow row = nextRow(rows, watch);
    if (row == null) {
      finish();
      return false;
    }
    values.startRecord();
    for (int i = 0; i < record.length; i++) {
      record[i] = fields.get(i).at(row, i);
    }
    columns.accept(record);
    return true;
  }

  private @Nullable InternalRow nextRow(Iterator<InternalRow> from, SourceStream.Watch storage) {
    try {
      InternalRow row = from.hasNext() ? from.next() : null;
      storage.rethrowFailure();
      return row;
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      storage.rethrowFailure();
      throw SparkFailures.explain(e, reader.format(), path, file);
    }
  }

  private void finish() throws IOException {
    if (!frame.opened() && !watch.wasOpened()) {
      throw BadFileException.of(
          "The data source %s did not open the file, so any rows that it gave are not the file's. Use a data source that reads its path through Hadoop, and remove any filter on paths from Spark's settings."
              .formatted(reader.format()));
    }
    if (reader.format().equals("avro")) {
      AvroBlocks.requireAllRead(source, file, builder.records());
    }
    new TextChecks(source, file, start).requireComplete(builder.records(), types.sawReplacement());
    if (source.currentVersion(file).filter(now -> now.version().equals(file.version())).isEmpty()) {
      throw new FileChangedException(file);
    }
  }

  @Override
  public boolean skippedHeader() {
    return reader.format().equals("csv") && reader.isOn("header");
  }

  @Override
  public void close() {
    watch.close();
  }
}
