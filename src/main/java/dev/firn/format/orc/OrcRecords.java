package dev.firn.format.orc;

import dev.firn.format.compress.EncryptionDetector;
import dev.firn.format.io.BadFileException;
import dev.firn.format.io.SeekableBytes;
import dev.firn.format.spi.BlockShare;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.TypedValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * Streams the rows of an ORC file into a {@link RecordBuilder}, one stripe at a time, using the ORC
 * library that ships with Spark.
 */
final class OrcRecords implements Format.Records {
  private static final Configuration SETTINGS = new Configuration(false);
  private static final int BATCH_ROWS = 256;

  private final Reader reader;
  private final RecordReader rows;
  private final VectorizedRowBatch batch;
  private final TypedValues values;
  private final OrcTypes.ValueMover[] movers;
  private final Consumer<@Nullable Object[]> recordConsumer;
  private final Callable<Boolean> rowReader = this::readRow;
  private @Nullable Object[] record = {};
  private int nextRow;

  OrcRecords(OpenFile file, SeekableBytes bytes, RecordBuilder builder) throws IOException {
    // With useUTCTimestamp, a timestamp keeps the local time that the writer saw, whatever the time
    // zone of this machine.
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(SETTINGS)
            .filesystem(new OrcInput(bytes, SETTINGS))
            .maxLength(bytes.size())
            .useUTCTimestamp(true);
    this.reader = OrcFile.createReader(OrcInput.PATH, options);
    try {
      // The library assumes the hybrid Julian calendar for any file that does not name its
      // calendar, but only the Java writer ever used that calendar. Dates from other writers are
      // already Gregorian, and must not be converted.
      options.convertToProlepticGregorian(
          reader.writerUsedProlepticGregorian()
              || reader.getWriterVersion().getWriterImplementation()
                  == OrcFile.WriterImplementation.ORC_JAVA);

      if (reader.getEncryptionVariants().length > 0) {
        throw EncryptionDetector.encryptedFile("in some of its ORC columns");
      }
      TypeDescription schema = reader.getSchema();
      boolean isStruct = schema.getCategory() == TypeDescription.Category.STRUCT;
      List<String> names = isStruct ? schema.getFieldNames() : List.of("value");
      this.values = new TypedValues(file, builder, Map.of());
      List<TypeDescription> columns = isStruct ? schema.getChildren() : List.of(schema);
      List<OrcTypes.FieldReader> fields = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        fields.add(new OrcTypes(values, names.get(i)).of(columns.get(i), 1));
      }
      this.recordConsumer =
          values.declare(names, fields.stream().map(OrcTypes.FieldReader::type).toList());
      this.movers = new OrcTypes.ValueMover[names.size()];
      Arrays.setAll(movers, i -> mover(i, names.get(i), columns.get(i), fields.get(i)));
      this.batch = schema.createRowBatch(BATCH_ROWS);
      this.rows = reader.rows(chosenStripes(reader, values));
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(reader);
      throw e;
    }
  }

  private OrcTypes.ValueMover mover(
      int position, String name, TypeDescription orc, OrcTypes.FieldReader field) {
    return new OrcTypes(values, name)
        .mover(
            orc,
            field,
            values.field(position, name, field.type(), value -> record[position] = value));
  }

  private static Reader.Options chosenStripes(Reader reader, TypedValues values) {
    List<StripeInformation> all = reader.getStripes();
    BlockShare.Range range =
        values.choose(
            all.stream()
                .map(stripe -> new BlockShare.Block(stripe.getNumberOfRows(), stripe.getLength()))
                .toList());
    // The library reads the stripes that start in a range of bytes.
    IntToLongFunction start =
        stripe ->
            stripe == 0 ? 0 : stripe == all.size() ? Long.MAX_VALUE : all.get(stripe).getOffset();
    long from = start.applyAsLong(range.first());
    return reader.options().range(from, start.applyAsLong(range.end()) - from);
  }

  @Override
  public boolean next() {
    return BadFileException.callLibrary("ORC", rowReader);
  }

  private boolean readRow() throws IOException {
    while (nextRow >= batch.size) {
      nextRow = 0;
      if (!rows.nextBatch(batch)) {
        return false;
      }
    }
    values.startRecord();
    record = new Object[movers.length];
    for (int i = 0; i < movers.length; i++) {
      ColumnVector vector = batch.cols[i];
      int at = vector.isRepeating ? 0 : nextRow;
      if (vector.noNulls || !vector.isNull[at]) {
        movers[i].move(vector, at);
      }
    }
    nextRow++;
    recordConsumer.accept(record);
    return true;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(rows, reader);
  }
}
