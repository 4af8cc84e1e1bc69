package dev.firn.write;

import dev.firn.write.MemoryRows.Row;
import java.util.Set;
import org.apache.iceberg.Schema;

/**
 * A row in a data file. As in Iceberg, its amount belongs to the field ids that it was written
 * under, so a column that was swapped in without being filled reads as null.
 */
public record StoredRow(Row row, Set<Integer> amountFields, long end) {
  /** The end of a version that is current, and of any row outside mode: history. */
  public static final long CURRENT = Long.MAX_VALUE;

  StoredRow(Row row, Set<Integer> amountFields) {
    this(row, amountFields, CURRENT);
  }

  Row read(Schema schema) {
    return amountFields.contains(amountField(schema))
        ? row
        : new Row(row.k(), row.n(), null, row.deletes(), row.file(), row.version(), row.batch());
  }

  static int amountField(Schema schema) {
    return schema.findField("amount").fieldId();
  }
}
