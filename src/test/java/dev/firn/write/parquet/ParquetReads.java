package dev.firn.write.parquet;

import dev.firn.write.parquet.IcebergReads.Witness;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Reads a data file with parquet-java, which unlike Iceberg skips pages by their column index, and
 * can verify their checksums.
 */
record ParquetReads(Path file) {
  private static final Configuration HADOOP = new Configuration(false);

  private ParquetFileReader open(FilterCompat.Filter filter) throws IOException {
    return ParquetFileReader.open(
        HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), HADOOP),
        HadoopReadOptions.builder(HADOOP)
            .usePageChecksumVerification(true)
            .withRecordFilter(filter)
            .build());
  }

  ParquetMetadata footer() throws IOException {
    try (ParquetFileReader reader = open(FilterCompat.NOOP)) {
      return reader.getFooter();
    }
  }

  /** Returns the stored sizes of the data pages of the first column in the first row group. */
  List<Integer> pageSizes() throws IOException {
    try (ParquetFileReader reader = open(FilterCompat.NOOP)) {
      var pages = reader.readOffsetIndex(reader.getRowGroups().get(0).getColumns().get(0));
      return IntStream.range(0, pages.getPageCount())
          .mapToObj(pages::getCompressedPageSize)
          .toList();
    }
  }

  /**
   * Checks that a filter on the witness's value leaves the page that has the witness.
   *
   * @param ids the ids of the file's rows, in their order
   * @return whether the filter skipped some pages of that row group
   */
  boolean checkFilter(Witness witness, List<Integer> ids) throws IOException {
    ParquetMetadata footer = footer();
    ColumnDescriptor column =
        footer.getFileMetaData().getSchema().getColumns().stream()
            .filter(each -> each.getPrimitiveType().getId().intValue() == witness.field().fieldId())
            .findFirst()
            .orElseThrow();
    long position = ids.indexOf(witness.id());
    try (ParquetFileReader reader = open(FilterCompat.get(isEqual(column, witness.value())))) {
      for (PageReadStore pages; (pages = reader.readNextFilteredRowGroup()) != null; ) {
        long inGroup = position - pages.getRowIndexOffset().orElseThrow();
        PrimitiveIterator.OfLong kept = pages.getRowIndexes().orElse(null);
        if (kept == null && inGroup >= 0 && inGroup < pages.getRowCount()) {
          return false;
        }
        while (kept != null && kept.hasNext()) {
          if (kept.nextLong() == inGroup) {
            return true;
          }
        }
      }
    }
    throw new AssertionError("A filter skipped " + witness);
  }

  private static FilterPredicate isEqual(ColumnDescriptor column, Object value) {
    String path = String.join(".", column.getPath());
    PrimitiveType type = column.getPrimitiveType();
    Object stored = value instanceof BigDecimal decimal ? decimal.unscaledValue() : value;
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> FilterApi.eq(FilterApi.booleanColumn(path), (Boolean) value);
      case FLOAT -> FilterApi.eq(FilterApi.floatColumn(path), (Float) value);
      case DOUBLE -> FilterApi.eq(FilterApi.doubleColumn(path), (Double) value);
      case INT32 ->
          FilterApi.eq(
              FilterApi.intColumn(path),
              stored instanceof Number number ? (Integer) number.intValue() : null);
      case INT64 ->
          FilterApi.eq(
              FilterApi.longColumn(path),
              stored instanceof Number number ? (Long) number.longValue() : null);
      default -> FilterApi.eq(FilterApi.binaryColumn(path), binary(type, value));
    };
  }

  private static Binary binary(PrimitiveType type, Object value) {
    if (value instanceof BigDecimal decimal) {
      var digits = (DecimalLogicalTypeAnnotation) type.getLogicalTypeAnnotation();
      return Binary.fromConstantByteArray(
          DecimalUtil.toReusedFixLengthBytes(
              digits.getPrecision(), digits.getScale(), decimal, new byte[type.getTypeLength()]));
    }
    if (value instanceof ByteBuffer bytes) {
      return Binary.fromConstantByteBuffer(bytes);
    }
    return value == null ? null : Binary.fromString((String) value);
  }
}
