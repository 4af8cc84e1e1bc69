package dev.firn.schema;

import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.UpsertSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The metadata columns of {@code mode: history}, which say when each version of a key was valid.
 * The reader leaves them null, and the write fills them.
 */
public final class HistoryColumns {
  public static final String VALID_FROM = "_valid_from";
  public static final String VALID_TO = "_valid_to";
  public static final String IS_CURRENT = "_is_current";
  public static final List<String> NAMES = List.of(VALID_FROM, VALID_TO, IS_CURRENT);

  /**
   * The comment of {@link #IS_CURRENT}. It tells a history table from one whose files have a column
   * of that name, so it must never change.
   */
  private static final String MARK = "Whether this is its key's current version (mode: history)";

  private HistoryColumns() {}

  /** Returns whether a stream has {@code mode: history}. */
  public static boolean areKept(ColumnProjection projection) {
    UpsertSettings upsert = projection.upsert();
    return upsert != null && upsert.keepsHistory();
  }

  /** Returns whether firn has given a table these columns. */
  public static boolean areIn(Schema table) {
    NestedField column = table.caseInsensitiveFindField(IS_CURRENT);
    return column != null && MARK.equals(column.doc());
  }

  /** Returns whether versions start at their files' times, because there is no order_by. */
  public static boolean followFileTimes(TargetSchema target) {
    UpsertSettings upsert = target.projection().upsert();
    return upsert != null && upsert.orderBy().isEmpty();
  }

  /**
   * Returns the first order_by column of a history stream, whose values {@link #VALID_FROM} copies.
   * It is not in the table until a file has had a value for it.
   */
  public static Optional<NestedField> source(TargetSchema target) {
    return Optional.ofNullable(target.projection().upsert())
        .filter(UpsertSettings::keepsHistory)
        .flatMap(upsert -> upsert.orderBy().stream().findFirst())
        .flatMap(target::tableColumn);
  }

  /** Returns the columns that a history stream's table needs, as far as their types are known. */
  public static List<ColumnChange.Add> neededBy(TargetSchema target) {
    Optional<Type> type =
        followFileTimes(target)
            ? Optional.of(Types.TimestampType.withZone())
            : source(target).map(NestedField::type);
    List<ColumnChange.Add> columns = new ArrayList<>();
    type.ifPresent(known -> columns.add(new ColumnChange.Add(VALID_FROM, known, null)));
    type.ifPresent(known -> columns.add(new ColumnChange.Add(VALID_TO, known, null)));
    columns.add(new ColumnChange.Add(IS_CURRENT, Types.BooleanType.get(), MARK));
    return columns;
  }

  /** Returns the changes that must go with these changes of type, so that the types stay equal. */
  public static Map<NestedField, Type> following(
      TargetSchema target, Map<NestedField, Type> changes) {
    Map<NestedField, Type> followers = new LinkedHashMap<>();
    source(target)
        .map(changes::get)
        .ifPresent(
            type ->
                List.of(VALID_FROM, VALID_TO)
                    .forEach(
                        name -> target.tableColumn(name).ifPresent(it -> followers.put(it, type))));
    return followers;
  }
}
