package dev.firn.write.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.read.columnar.SparkRows;
import dev.firn.schema.value.MapValue;
import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.spark.data.SparkParquetReaders;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A table's definition and rows, which depend only on a seed. The first column, {@code id}, is the
 * row's place in {@code rows}.
 */
record RandomTable(
    long seed,
    Schema schema,
    PartitionSpec spec,
    Map<String, String> properties,
    List<Record> rows) {
  /** Enough rows for three pages. */
  static final int LONG = 45_000;

  static final int OPEN_FILES = 4;

  private static final long LARGE = 1L << 27;

  private static final List<String> CODECS = List.of("zstd", "snappy", "gzip", "uncompressed");

  static final List<String> TRANSFORMS =
      List.of("identity", "bucket[3]", "truncate[2]", "year", "month", "day", "hour", "void");

  /** Every primitive type, with the widest and the narrowest decimal of each physical type. */
  static final List<Type> PRIMITIVES =
      Stream.of(
              ("boolean int long float double date timestamp timestamptz string binary decimal(1,0)"
                      + " decimal(9,2) decimal(10,10) decimal(18,4) decimal(19,0) decimal(38,9)")
                  .split(" "))
          .<Type>map(Types::fromPrimitiveString)
          .toList();

  private static final List<String> METRICS =
      List.of("none", "counts", "truncate(1)", "truncate(4)", "truncate(16)", "full");

  /** Returns a generator whose first numbers differ even for seeds that are close together. */
  static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  static RandomTable of(long seed) {
    Random random = random(seed);
    int rows = List.of(1, 8, 9, 100, 200, 300, 2_500, LONG).get(random.nextInt(8));
    RandomValues values = new RandomValues(random, rows);
    List<Type> types =
        Stream.generate(() -> type(values, rows == LONG ? 1 : 3))
            .limit(random.nextInt(1, rows == LONG ? 4 : 8))
            .toList();
    Schema schema = schema(values, types);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (NestedField column : schema.columns().subList(1, schema.columns().size())) {
      String transform = values.pick(TRANSFORMS);
      // Truncating the least decimal gives a value that Iceberg cannot store in a manifest.
      boolean overflows =
          column.type() instanceof Types.DecimalType && transform.startsWith("truncate");
      if (rows <= 100
          && !overflows
          && Transforms.fromString(transform).canTransform(column.type())) {
        partition(spec, column, transform);
      }
    }
    return of(seed, values, schema, spec.build());
  }

  /** Returns a table with these columns after {@code id}, and no partitions. */
  static RandomTable of(long seed, int rows, List<Type> types) {
    RandomValues values = new RandomValues(random(seed), rows);
    return of(seed, values, schema(values, types), PartitionSpec.unpartitioned());
  }

  private static RandomTable of(long seed, RandomValues values, Schema schema, PartitionSpec spec) {
    Map<String, String> properties = new HashMap<>();
    properties.put(TableProperties.FORMAT_VERSION, values.pick(List.of("2", "3")));
    properties.put(
        TableProperties.PARQUET_COMPRESSION, CODECS.get(Math.floorMod(seed, CODECS.size())));
    if (values.random().nextBoolean()) {
      properties.put(TableProperties.DEFAULT_WRITE_METRICS_MODE, values.pick(METRICS));
      properties.put(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + values.pick(schema.columns()).name(),
          values.pick(METRICS));
    }
    List<IntFunction<Object>> columns = new ArrayList<>(List.of(row -> row));
    schema.columns().stream().skip(1).map(values::of).forEach(columns::add);
    return new RandomTable(
        seed,
        schema,
        spec,
        properties,
        IntStream.range(0, values.rows())
            .mapToObj(row -> RandomValues.record(schema.asStruct(), columns, row))
            .toList());
  }

  static PartitionSpec.Builder partition(
      PartitionSpec.Builder spec, NestedField column, String transform) {
    return switch (column.type().isPrimitiveType() ? transform : "none") {
      case "identity" -> spec.identity(column.name());
      case "bucket[3]" -> spec.bucket(column.name(), 3);
      case "truncate[2]" -> spec.truncate(column.name(), 2);
      case "year" -> spec.year(column.name());
      case "month" -> spec.month(column.name());
      case "day" -> spec.day(column.name());
      case "hour" -> spec.hour(column.name());
      case "void" -> spec.alwaysNull(column.name());
      default -> spec;
    };
  }

  private static Schema schema(RandomValues values, List<Type> types) {
    List<NestedField> columns =
        new ArrayList<>(List.of(NestedField.required(0, "id", Types.IntegerType.get())));
    types.forEach(type -> columns.add(field(values, columns.size(), type)));
    int[] lastId = {0};
    return new Schema(
        TypeUtil.assignFreshIds(Types.StructType.of(columns), () -> ++lastId[0])
            .asStructType()
            .fields());
  }

  /** Returns a field. Some names are not valid in Avro, so Parquet's columns get other names. */
  private static NestedField field(RandomValues values, int place, Type type) {
    String name = values.pick(List.of("c", "c", "c", "é ")) + place;
    return values.random().nextInt(4) == 0
        ? NestedField.required(place, name, type)
        : NestedField.optional(place, name, type);
  }

  private static Type type(RandomValues values, int depth) {
    Random random = values.random();
    return switch (random.nextInt(depth == 0 ? 3 : 0, 12)) {
      case 0 ->
          Types.StructType.of(
              IntStream.range(0, random.nextInt(1, 4))
                  .mapToObj(place -> field(values, place, type(values, depth - 1)))
                  .toList());
      case 1 ->
          random.nextBoolean()
              ? Types.ListType.ofOptional(0, type(values, depth - 1))
              : Types.ListType.ofRequired(0, type(values, depth - 1));
      case 2 ->
          random.nextBoolean()
              ? Types.MapType.ofOptional(0, 1, Types.StringType.get(), type(values, depth - 1))
              : Types.MapType.ofRequired(0, 1, Types.LongType.get(), type(values, depth - 1));
      case 3, 4 -> Types.StringType.get();
      case 5 -> Types.DecimalType.of(random.nextInt(2, 39), random.nextInt(3));
      default -> values.pick(PRIMITIVES);
    };
  }

  /** Returns settings with random limits, which are small enough for these rows to reach. */
  DataFileSettings settings(Table table) {
    RandomValues values = new RandomValues(random(~seed), 0);
    List<Long> limits = List.of(LARGE, LARGE, LARGE, 20L * rows.size(), 4L * rows.size());
    return settings(
        table,
        values.pick(List.of(1 << 10, 1 << 14, 1 << 21)),
        values.pick(limits),
        values.pick(limits),
        values.pick(List.of(LARGE, LARGE, LARGE, 1L << 18)),
        // The writer then accepts any number of partitions, even if the rows are not sorted.
        true);
  }

  /** Returns settings that put all rows into one row group, with dictionaries of this size. */
  static DataFileSettings oneRowGroup(Table table, int dictionaryBytes) {
    return settings(table, dictionaryBytes, LARGE, LARGE, LARGE, false);
  }

  private static DataFileSettings settings(
      Table table,
      int dictionaryBytes,
      long rowGroupBytes,
      long fileBytes,
      long memory,
      boolean sorted) {
    return new DataFileSettings(
        table.io(),
        table.locationProvider(),
        table.schema(),
        table.spec(),
        MetricsConfig.forTable(table),
        table.properties().get(TableProperties.PARQUET_COMPRESSION),
        3,
        dictionaryBytes,
        rowGroupBytes,
        fileBytes,
        memory,
        OPEN_FILES,
        sorted);
  }

  /** Creates a table whose files stay in this JVM's memory until they are deleted. */
  static Table inMemory(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("memory", Map.of("warehouse", "/" + UUID.randomUUID()));
    catalog.createNamespace(Namespace.of("n"));
    return catalog.createTable(TableIdentifier.of("n", "t"), schema, spec, properties);
  }

  /**
   * Appends the rows with the page writer. The vectors are filled as firn's reader fills them, or
   * from Spark's rows.
   */
  List<DataFile> append(Table table, DataFileSettings settings, boolean fromSpark)
      throws IOException {
    RowBatch batch = batchFor(schema);
    List<ValueVector> vectors = vectorsOf(batch, schema);
    List<InternalRow> sparkRows = fromSpark ? sparkRows(table) : List.of();
    Random random = random(seed);
    try (PageWriter writer = new PageWriter(settings)) {
      for (int row = 0; row < rows.size(); row++) {
        batch.startRow();
        for (int i = 0; i < vectors.size(); i++) {
          if (fromSpark) {
            SparkRows.copy(sparkRows.get(row), i, vectors.get(i), batch.size());
          } else {
            put(rows.get(row).get(i), vectors.get(i), batch.size());
          }
        }
        batch.keepRow();
        if (batch.isFull() || row == rows.size() - 1 || random.nextInt(rows.size()) < 6) {
          assertThat(writer.write(vectors, batch.size())).isTrue();
          batch.reset();
        }
      }
      List<DataFile> files = writer.finish();
      AppendFiles append = table.newAppend();
      files.forEach(append::appendFile);
      append.commit();
      return files;
    }
  }

  /** Returns the columns of rows that fit in one batch. */
  static List<ValueVector> vectors(Schema schema, List<Record> rows) {
    List<ValueVector> vectors = vectorsOf(batchFor(schema), schema);
    for (int row = 0; row < rows.size(); row++) {
      for (int i = 0; i < vectors.size(); i++) {
        put(rows.get(row).get(i), vectors.get(i), row);
      }
    }
    return vectors;
  }

  private static RowBatch batchFor(Schema schema) {
    return RowBatch.of(schema.columns().stream().map(NestedField::type).toList(), null);
  }

  private static List<ValueVector> vectorsOf(RowBatch batch, Schema schema) {
    return IntStream.range(0, schema.columns().size()).mapToObj(batch::vector).toList();
  }

  private static void put(Object value, ValueVector vector, int row) {
    if (value != null) {
      vector.put(row, asFirnHasIt(value));
    }
  }

  private List<InternalRow> sparkRows(Table table) throws IOException {
    String location = writeWithIceberg(table, PartitionSpec.unpartitioned(), null, rows).location();
    List<InternalRow> all = new ArrayList<>();
    try (CloseableIterable<InternalRow> read =
        Parquet.read(table.io().newInputFile(location))
            .project(schema)
            .createReaderFunc(stored -> SparkParquetReaders.buildReader(schema, stored))
            .build()) {
      read.forEach(all::add);
    }
    table.io().deleteFile(location);
    return all;
  }

  /** Writes a data file with Iceberg's own writer, and does not commit it. */
  static DataFile writeWithIceberg(
      Table table, PartitionSpec spec, StructLike partition, List<Record> rows) throws IOException {
    String location = table.location() + "/iceberg-" + UUID.randomUUID() + ".parquet";
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(location))
            .forTable(table)
            .withSpec(spec)
            .withPartition(partition)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(writer::write);
    }
    return writer.toDataFile();
  }

  private static Object asFirnHasIt(Object value) {
    if (value instanceof Record struct) {
      return IntStream.range(0, struct.size()).mapToObj(i -> asFirnHasIt(struct.get(i))).toArray();
    } else if (value instanceof List<?> list) {
      return list.stream().map(RandomTable::asFirnHasIt).toList();
    } else if (value instanceof Map<?, ?> map) {
      return new MapValue(
          map.keySet().stream().map(RandomTable::asFirnHasIt).toList(),
          map.values().stream().map(RandomTable::asFirnHasIt).toList());
    } else if (value instanceof ByteBuffer bytes) {
      return ByteBuffers.toByteArray(bytes);
    } else if (value instanceof LocalDate day) {
      return DateTimeUtil.daysFromDate(day);
    } else if (value instanceof LocalDateTime time) {
      return DateTimeUtil.microsFromTimestamp(time);
    }
    return value instanceof OffsetDateTime time ? DateTimeUtil.microsFromTimestamptz(time) : value;
  }

  @Override
  public String toString() {
    return "%d rows from seed %d, %s %s %s".formatted(rows.size(), seed, schema, spec, properties);
  }
}
