package dev.firn.write.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.DataFiles;
import dev.firn.testing.Programs;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.VectorizedReader;
import org.apache.iceberg.spark.data.vectorized.VectorizedSparkParquetReaders;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.NaNUtil;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Checks that Iceberg's readers find the rows of a {@link RandomTable} in a real table. */
record IcebergReads(RandomTable model, Table table) {
  /**
   * A row that a filter on its own value must find.
   *
   * @param value is in the form that Iceberg's expressions take, or null
   */
  record Witness(NestedField field, int id, Object value) {}

  /** Checks the tables of {@link OtherReadersIT} in a folder, and prints Iceberg's version. */
  public static void main(String[] arguments) throws IOException {
    for (RandomTable model : OtherReadersIT.models()) {
      Table table = new HadoopTables(new Configuration()).load(arguments[0] + "/" + model.seed());
      new IcebergReads(model, table).checkAll();
    }
    System.out.println(IcebergBuild.version());
  }

  void checkAll() throws IOException {
    List<DataFile> files = new ArrayList<>();
    DataFiles.forEach(table.newScan(), task -> files.add(task.file()));
    List<Record> rows =
        files.stream()
            .flatMap(file -> read(file, model.schema(), Expressions.alwaysTrue()).stream())
            .sorted(Comparator.comparing(IcebergReads::id))
            .toList();
    assertThat(rows.size()).as("rows of %s", model).isEqualTo(model.rows().size());
    for (int i = 0; i < rows.size(); i++) {
      if (!rows.get(i).equals(model.rows().get(i))) {
        assertThat(rows.get(i)).as("a row of %s", model).isEqualTo(model.rows().get(i));
      }
    }
    checkVectorizedReader(files);
    witnesses().forEach(this::checkFilters);
  }

  static int id(Record row) {
    return row.get(0, Integer.class);
  }

  /** Returns the rows of the row groups that the filter does not rule out. */
  List<Record> read(DataFile file, Schema columns, Expression filter) {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> read =
        Parquet.read(table.io().newInputFile(file.location(), file.fileSizeInBytes()))
            .project(columns)
            .filter(filter)
            .createReaderFunc(stored -> GenericParquetReaders.buildReader(columns, stored))
            .build()) {
      read.forEach(rows::add);
    } catch (IOException e) {
      throw new AssertionError(model.toString(), e);
    }
    return rows;
  }

  /** Checks the reader that Spark uses, which has its own decoders and reads no nested column. */
  private void checkVectorizedReader(List<DataFile> files) throws IOException {
    List<NestedField> flat =
        model.schema().columns().stream().filter(field -> field.type().isPrimitiveType()).toList();
    List<List<Object>> expected = flat.stream().map(this::valuesOf).toList();
    int rows = 0;
    for (DataFile file : files) {
      try (CloseableIterable<ColumnarBatch> batches = batches(file, new Schema(flat))) {
        for (ColumnarBatch batch : batches) {
          for (int row = 0; row < batch.numRows(); row++, rows++) {
            int id = batch.column(0).getInt(row);
            for (int i = 1; i < flat.size(); i++) {
              Object value = valueAt(batch.column(i), row, flat.get(i));
              if (!Objects.equals(value, expected.get(i).get(id))) {
                assertThat(value)
                    .as("%s in row %d of %s", flat.get(i), id, model)
                    .isEqualTo(expected.get(i).get(id));
              }
            }
          }
        }
      }
    }
    assertThat(rows).isEqualTo(model.rows().size());
  }

  /**
   * Reads batches that do not line up with the pages. Iceberg 1.10 also takes a filter of deletes.
   */
  private CloseableIterable<ColumnarBatch> batches(DataFile file, Schema columns) {
    Method build =
        Stream.of(VectorizedSparkParquetReaders.class.getMethods())
            .filter(method -> method.getName().equals("buildReader"))
            .min(Comparator.comparing(Method::getParameterCount))
            .orElseThrow();
    return Parquet.read(table.io().newInputFile(file.location(), file.fileSizeInBytes()))
        .project(columns)
        .recordsPerBatch(3_000)
        .createBatchedReaderFunc(
            stored -> {
              Object[] arguments =
                  Arrays.copyOf(
                      new Object[] {columns, stored, Map.of()}, build.getParameterCount());
              return (VectorizedReader<?>) Programs.unchecked(() -> build.invoke(null, arguments));
            })
        .build();
  }

  private static Object valueAt(ColumnVector vector, int row, NestedField field) {
    if (vector.isNullAt(row)) {
      return null;
    }
    if (field.type() instanceof DecimalType decimal) {
      return vector.getDecimal(row, decimal.precision(), decimal.scale()).toJavaBigDecimal();
    }
    return switch (field.type().typeId()) {
      case BOOLEAN -> vector.getBoolean(row);
      case INTEGER, DATE -> vector.getInt(row);
      case FLOAT -> vector.getFloat(row);
      case DOUBLE -> vector.getDouble(row);
      case STRING -> vector.getUTF8String(row).toString();
      case BINARY -> ByteBuffer.wrap(vector.getBinary(row));
      default -> vector.getLong(row);
    };
  }

  private List<Object> valuesOf(NestedField field) {
    Accessor<StructLike> accessor = model.schema().accessorForField(field.fieldId());
    InternalRecordWrapper wrapper = new InternalRecordWrapper(model.schema().asStruct());
    return model.rows().stream().map(row -> accessor.get(wrapper.wrap(row))).toList();
  }

  /**
   * Returns, for each primitive field outside lists and maps, the rows with its least and greatest
   * values, a row with a null, a row with a NaN, and some other row.
   */
  List<Witness> witnesses() {
    Random random = new Random(model.seed());
    List<Witness> witnesses = new ArrayList<>();
    for (NestedField field : TypeUtil.indexById(model.schema().asStruct()).values()) {
      if (field.type().isPrimitiveType()
          && model.schema().accessorForField(field.fieldId()) != null) {
        List<Object> values = valuesOf(field);
        List<Witness> all =
            IntStream.range(0, values.size())
                .mapToObj(id -> new Witness(field, id, values.get(id)))
                .toList();
        List<Witness> ordered =
            all.stream().filter(row -> row.value != null && !NaNUtil.isNaN(row.value)).toList();
        Comparator<Witness> order =
            Comparator.comparing(
                Witness::value, Comparators.forType(field.type().asPrimitiveType()));
        Stream.of(
                ordered.stream().min(order).stream(),
                ordered.stream().max(order).stream(),
                all.stream().filter(row -> row.value == null).limit(1),
                all.stream().filter(row -> NaNUtil.isNaN(row.value)).limit(1),
                Stream.of(all.get(random.nextInt(all.size()))))
            .flatMap(rows -> rows)
            // Iceberg 1.10 takes a required field for never null, even in an optional struct.
            .filter(row -> row.value != null || field.isOptional())
            .distinct()
            .forEach(witnesses::add);
      }
    }
    return witnesses;
  }

  /**
   * Checks that neither the manifests, nor the statistics and dictionaries of the row groups, rule
   * out a row for conditions that it meets.
   */
  private void checkFilters(Witness witness) {
    Expression filter =
        conditionsMetBy(model.schema().findColumnName(witness.field.fieldId()), witness.value)
            .reduce(Expressions::and)
            .orElseThrow();
    List<DataFile> files = new ArrayList<>();
    DataFiles.forEach(table.newScan().filter(filter), task -> files.add(task.file()));
    Schema columns =
        TypeUtil.select(model.schema(), Set.copyOf(List.of(1, witness.field.fieldId())));
    assertThat(
            files.stream()
                .flatMap(file -> read(file, columns, filter).stream())
                .anyMatch(row -> id(row) == witness.id))
        .as("%s finds row %d of %s", filter, witness.id, model)
        .isTrue();
  }

  private static Stream<Expression> conditionsMetBy(String column, Object value) {
    if (value == null) {
      return Stream.of(Expressions.isNull(column));
    }
    if (NaNUtil.isNaN(value)) {
      return Stream.of(Expressions.isNaN(column), Expressions.notNull(column));
    }
    Expression ofItsType =
        value instanceof String text
            ? Expressions.startsWith(column, text)
            : value instanceof Double || value instanceof Float
                ? Expressions.notNaN(column)
                : Expressions.alwaysTrue();
    return Stream.of(
        Expressions.equal(column, value),
        Expressions.lessThanOrEqual(column, value),
        Expressions.greaterThanOrEqual(column, value),
        Expressions.notNull(column),
        ofItsType);
  }
}
