package dev.firn.schema;

import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.RowChecks;
import dev.firn.schema.rules.ValueRules;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.TimestampType;

/**
 * The metadata columns that firn adds to its tables. Those of {@link #NAMES}, except {@link #FILE}
 * and {@link #VERSION}, also exist in the tables of OLake, another loader whose tables firn can
 * take over.
 */
public final class MetadataColumns {
  public static final String ID = "_olake_id";
  public static final String OPERATION = "_op_type";

  /** The time of the batch that loaded the row. */
  public static final String BATCH = "_olake_timestamp";

  public static final String CDC_TIME = "_cdc_timestamp";
  public static final String FILE_TIME = "_last_modified_time";
  public static final String FILE = "_source_file";
  public static final String VERSION = "_source_version";

  /**
   * The column that stores a row's rescued values. It is created only under {@code on_error:
   * rescue}. Unlike the other metadata columns, it is filled by the reader of the file.
   */
  public static final String RESCUED = "_rescued";

  public static final String LINE = "_source_line";
  public static final String ENTRY = "_source_entry";
  public static final String FAILED_CHECKS = "_failed_checks";

  /** The metadata columns that every table has. */
  public static final List<String> NAMES =
      List.of(ID, OPERATION, BATCH, CDC_TIME, FILE_TIME, FILE, VERSION);

  /** The names that Iceberg and Spark use for their own metadata columns. */
  private static final Set<String> RESERVED =
      Set.of(
          "_file",
          "_pos",
          "_deleted",
          "_spec_id",
          "_partition",
          "_metadata",
          "_row_id",
          "_last_updated_sequence_number",
          "_change_type",
          "_change_ordinal",
          "_commit_snapshot_id");

  private MetadataColumns() {}

  public static Type type(String name) {
    return switch (name) {
      case BATCH, CDC_TIME -> TimestampType.withZone();
      case LINE -> Types.LongType.get();
      case FAILED_CHECKS -> Types.ListType.ofOptional(1, Types.StringType.get());
      default -> Types.StringType.get();
    };
  }

  /** Returns a file's modification time in the form that {@link #FILE_TIME} stores. */
  public static String fileTime(Instant modified) {
    return modified.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /**
   * Returns whether the column is one of {@link #NAMES}, whose values firn generates for each row
   * instead of reading them from the file.
   */
  public static boolean isStamped(String name) {
    return NAMES.contains(name.toLowerCase(Locale.ROOT));
  }

  /** Returns whether the column is one of {@link #NAMES} or {@link #RESCUED}. */
  public static boolean contains(String name) {
    return isStamped(name) || name.equalsIgnoreCase(RESCUED);
  }

  /** Returns the metadata columns that the table of a stream with these rules must have. */
  public static List<String> of(ValueRules rules) {
    List<String> names = new ArrayList<>(NAMES);
    if (rules.errorPolicy().rescues()) {
      names.add(RESCUED);
    }
    names.addAll(optional(rules.projection()));
    return names;
  }

  /**
   * Returns the metadata columns that a stream has only because of its settings. In other streams,
   * a file's own columns may have these names.
   */
  public static List<String> optional(ColumnProjection projection) {
    List<String> names = new ArrayList<>(projection.sourceColumns());
    if (projection.checks().has(RowChecks.OnFailure.FLAG)) {
      names.add(FAILED_CHECKS);
    }
    if (HistoryColumns.areKept(projection)) {
      names.addAll(HistoryColumns.NAMES);
    }
    return names;
  }

  /**
   * Returns whether firn, Iceberg or Spark uses this name for a metadata column, so that a data
   * column cannot have it.
   */
  public static boolean isReserved(String name) {
    return RESERVED.contains(name) || contains(name);
  }
}
