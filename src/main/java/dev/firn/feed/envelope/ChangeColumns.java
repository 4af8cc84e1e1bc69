package dev.firn.feed.envelope;

import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.UpsertSettings;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;

/**
 * The two columns by which an envelope tells an upsert what a change does: whether it deletes its
 * key, and where it lies in the order of changes.
 */
public final class ChangeColumns {
  static final String DELETED = "__deleted";
  public static final String POSITION = "_position";

  /**
   * The regular expression for the end of a position in a log that can start again. Its groups are
   * the file's offset in the queue and the time of the change, and both sort as text.
   */
  public static final String OFFSET_AND_TIME = DebeziumPosition.OFFSET_AND_TIME.pattern();

  /**
   * The regular expression for the start of a position, up to the end of the file's offset. Its
   * group is the part before the offset, which an event keeps if it is sent again.
   */
  public static final String UP_TO_OFFSET = DebeziumPosition.UP_TO_OFFSET;

  /** The start of a position whose event has neither a place in the log nor a time. */
  public static final String BEFORE_OFFSET = DebeziumPosition.BEFORE_OFFSET;

  /** The time of a change. An upsert has this column only if order_by names it. */
  static final String CHANGED_AT = "_changed_at";

  /** What a database sends in a delete for the columns that it has not logged. */
  private static final Set<String> FILLERS = Set.of("", "0");

  private ChangeColumns() {}

  /**
   * Returns an upsert's settings, completed so that it obeys the envelope's deletes and order. This
   * is not left to a feed's defaults, because a job's own {@code delete_when} would replace those,
   * and deleted rows would then stay.
   */
  public static ColumnProjection addTo(ColumnProjection given) {
    UpsertSettings upsert = given.upsert();
    if (upsert == null) {
      return given;
    }
    boolean ordered = !upsert.orderBy().isEmpty();
    return new ColumnProjection(
            given.only().isEmpty() || ordered ? given.only() : plus(given.only(), POSITION),
            plus(given.dropped(), DELETED),
            given.renames(),
            given.computed(),
            given.where(),
            given.jsonColumn(),
            ordered ? given.required() : plus(given.required(), POSITION),
            upsert.with(
                ordered ? upsert.orderBy() : List.of(POSITION),
                upsert.deleteWhen() == null
                    ? DELETED
                    : "%s or (%s\n)".formatted(DELETED, upsert.deleteWhen())),
            given.checks(),
            given.sourceColumns())
        .passingDeletes(DELETED);
  }

  private static List<String> plus(List<String> names, String name) {
    return Stream.concat(names.stream(), Stream.of(name)).distinct().toList();
  }

  /** Returns the row of an upsert, given how to write the source's own columns. */
  static Envelope.Row upsertRow(
      EnvelopeFile file, Node image, boolean deletes, Node position, Envelope.Row columns) {
    if (deletes) {
      requireOrder(file, image);
    }
    Envelope.Row rest = withPosition(image, position, columns);
    return out -> {
      out.put(DELETED, new Node.Typed(Types.BooleanType.get(), deletes));
      rest.writeTo(out);
    };
  }

  /**
   * Adds the position after the source's columns. If the source has a column of that name, the
   * position comes first instead, because the first of two fields keeps the name.
   */
  static Envelope.Row withPosition(Node image, Node position, Envelope.Row columns) {
    boolean clashes = image.members().keySet().stream().anyMatch(POSITION::equalsIgnoreCase);
    return out -> {
      if (clashes) {
        out.put(POSITION, position);
      }
      columns.writeTo(out);
      if (!clashes) {
        out.put(POSITION, position);
      }
    };
  }

  /** Holds a delete that would lose to the row that it deletes, for lack of a value to order by. */
  private static void requireOrder(EnvelopeFile file, Node image) {
    ColumnProjection projection = file.target().projection();
    String first = Objects.requireNonNull(projection.upsert()).orderBy().get(0);
    if (first.equals(POSITION)
        || (first.equals(CHANGED_AT) && !image.has(CHANGED_AT))
        || projection.computed().containsKey(first)) {
      return;
    }
    if (image.members().entrySet().stream()
        .filter(field -> projection.renamed(ColumnNames.clean(field.getKey())).equals(first))
        .allMatch(field -> FILLERS.contains(field.getValue().text()))) {
      throw file.hold(
          "This delete has no value in %s, which order_by names, so it would count as older than the row that it deletes. Remove order_by, and changes are applied in the order of their source."
              .formatted(first));
    }
  }
}
