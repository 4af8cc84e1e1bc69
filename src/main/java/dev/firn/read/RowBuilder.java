package dev.firn.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.firn.format.FileRowReader;
import dev.firn.read.columnar.SparkRows;
import dev.firn.read.columnar.SparkVector;
import dev.firn.read.columnar.Variants;
import dev.firn.read.expression.CheckCounter;
import dev.firn.read.expression.RowProgram;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.FailedChecks;
import dev.firn.schema.value.MapValue;
import dev.firn.schema.value.Micros;
import dev.firn.source.spi.SourceFile;
import dev.firn.vector.BytesVector;
import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Completes the rows that a file's reader starts in a batch: it adds the values that took no
 * shortcut, the metadata columns and the computed columns. The batch has the columns that are read
 * from files, followed by the computed ones.
 */
final class RowBuilder {
  private static final int HASH_DIGITS = 20;
  private static final int POSITION_DIGITS = 12;

  private final TargetSchema target;
  private final ReadPlan plan;
  private final RowBatch batch;
  private final List<ValueVector> output;
  private final @Nullable BytesVector ids;
  private final @Nullable ValueVector lines;
  private final @Nullable ValueVector entries;
  private final @Nullable ValueVector flags;
  private final @Nullable Expressions expressions;
  private byte[] id = {};
  private Map<Integer, Object> fileValues = Map.of();

  /** A task's copy of the stream's expressions, and the view through which they read the batch. */
  private record Expressions(
      RowProgram.Functions functions, int computedColumns, ColumnarBatch input) {}

  RowBuilder(ReadPlan plan) {
    this.target = plan.target();
    this.plan = plan;
    RowProgram program = plan.program();
    List<NestedField> columns = new ArrayList<>(target.columns());
    columns.addAll(program == null ? List.of() : program.computedColumns());
    this.batch = RowBatch.of(columns.stream().map(NestedField::type).toList(), Variants::encode);
    // The last position is that of the computed column, if one replaces a column that was read.
    Map<Integer, ValueVector> byId = new HashMap<>();
    IntStream.range(0, columns.size())
        .forEach(i -> byId.put(columns.get(i).fieldId(), batch.vector(i)));
    this.output =
        plan.columns().stream().map(column -> requireNonNull(byId.get(column.fieldId()))).toList();
    int idPosition = target.position(MetadataColumns.ID);
    this.ids = idPosition < 0 ? null : (BytesVector) batch.vector(idPosition);
    this.lines = sourceColumn(MetadataColumns.LINE);
    this.entries = sourceColumn(MetadataColumns.ENTRY);
    this.flags = sourceColumn(MetadataColumns.FAILED_CHECKS);
    this.expressions =
        program == null
            ? null
            : new Expressions(
                program.start(), program.computedColumns().size(), inputOfExpressions());
  }

  private @Nullable ValueVector sourceColumn(String name) {
    int position = target.position(name);
    return position < 0 || !target.isMetadata(name) ? null : batch.vector(position);
  }

  private ColumnarBatch inputOfExpressions() {
    ColumnarBatch input =
        SparkVector.batchOf(
            SparkSchemaUtil.convert(new Schema(target.columns())),
            IntStream.range(0, target.columns().size()).mapToObj(batch::vector).toList());
    input.setNumRows(batch.capacity());
    return input;
  }

  RowBatch batch() {
    return batch;
  }

  /** Returns the vectors of the columns that the task outputs. */
  List<ValueVector> output() {
    return output;
  }

  /**
   * Sets the metadata columns that are the same for all rows of a file. The batch must be empty.
   *
   * @param firstId the number from which the ids in this task's part of the file count up
   */
  void startFile(SourceFile file, long firstId) {
    fileValues = PerFileColumns.values(plan, file);
    for (int i = 0; i < target.columns().size(); i++) {
      Object value = fileValues.get(target.columns().get(i).fieldId());
      if (value != null) {
        batch.setConstant(i, value);
      }
    }
    // A row's id is a hash of the file and the batch, followed by the row's position, so that the
    // ids of a file sort in the order of its rows.
    String hash = DigestUtils.sha256Hex(Micros.of(plan.stamp().time()) + " " + file.url());
    id =
        (hash.substring(0, HASH_DIGITS)
                + StringUtils.leftPad(Long.toHexString(firstId), POSITION_DIGITS, '0'))
            .getBytes(UTF_8);
  }

  /** Returns the values of the current file's {@link PerFileColumns}. */
  Map<Integer, Object> fileValues() {
    return fileValues;
  }

  /** Adds the record's other values to the batch's current row, and gives the row the next id. */
  void fill(@Nullable Object[] values, FileRowReader file) {
    int row = batch.size();
    if (lines != null) {
      lines.put(row, file.line());
    }
    String entry = entries == null ? null : file.entryName();
    if (entries != null && entry != null) {
      entries.put(row, entry);
    }
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value != null) {
        batch.vector(i).put(row, value);
      }
    }
    if (ids != null) {
      ids.putBytes(row, id, 0, id.length);
      int at = id.length - 1;
      for (; id[at] == 'f'; at--) {
        id[at] = '0';
      }
      id[at] = (byte) (id[at] == '9' ? 'a' : id[at] + 1);
    }
  }

  /**
   * Checks the current row and adds its computed columns. Returns false, and computes nothing, if
   * {@code where} or a check leaves the row out.
   */
  boolean compute(FileRowReader file) {
    if (expressions == null) {
      return true;
    }
    InternalRow row = expressions.input().getRow(batch.size());
    RowProgram.Functions functions = expressions.functions();
    if (!functions.where().test(row)) {
      return false;
    }
    List<String> failed =
        functions.checks() == null ? List.of() : functions.checks().apply(row, file);
    if (!failed.isEmpty()) {
      if (flags == null) {
        return false;
      }
      flags.put(batch.size(), failed);
    }
    InternalRow results = functions.columns().apply(row);
    for (int i = 0; i < expressions.computedColumns(); i++) {
      SparkRows.copy(results, i, batch.vector(target.columns().size() + i), batch.size());
    }
    return true;
  }

  /** Returns the checks that have failed since the last call. */
  FailedChecks takeFailedChecks() {
    CheckCounter checks = expressions == null ? null : expressions.functions().checks();
    return checks == null ? FailedChecks.NONE : checks.finishFile();
  }

  /** Returns roughly how many bytes a value will take in a vector. */
  static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    } else if (value instanceof byte[] bytes) {
      return bytes.length;
    } else if (value instanceof Object[] fields) {
      return size(Arrays.asList(fields));
    } else if (value instanceof MapValue map) {
      return size(map.keys()) + size(map.values());
    }
    return Long.BYTES
        + (value instanceof List<?> items ? items.stream().mapToLong(RowBuilder::size).sum() : 0);
  }
}
