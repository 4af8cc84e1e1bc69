package dev.firn.schema;

import static java.util.stream.Collectors.joining;
import static org.apache.commons.lang3.StringUtils.abbreviate;

import dev.firn.schema.names.Header;
import dev.firn.schema.value.TypeNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A change that a table's schema needs before a file can load: a new column or a wider type. */
public sealed interface ColumnChange {

  /** The prefix of a column comment that names the column's header; see {@link Add#doc}. */
  String HEADER_DOC = "From the header ";

  String name();

  Type type();

  /** Returns a phrase that reports the change to the user, such as "added column id (long)". */
  String describe();

  /**
   * Returns the header that a column's comment names, or empty if the comment names none; see
   * {@link Add#doc}.
   */
  static Optional<Header> headerIn(@Nullable String doc) {
    return doc != null && doc.startsWith(HEADER_DOC)
        ? Optional.of(new Header(doc.substring(HEADER_DOC.length()), 1))
        : Optional.empty();
  }

  /**
   * A new column.
   *
   * @param doc the column's comment, or null. If the column's name cannot be derived from its
   *     header alone, as when a second price header becomes {@code price_2}, the comment states the
   *     original header. The comment informs the table's readers, and keeps the header mapped to
   *     its column if the cursor table is lost.
   */
  record Add(String name, Type type, @Nullable String doc) implements ColumnChange {
    @Override
    public String describe() {
      return "added column %s (%s)".formatted(name, TypeNames.of(type));
    }
  }

  /** A change of an existing column to a wider type, which includes adding fields to a struct. */
  record Widen(String name, Type before, Type type) implements ColumnChange {

    /** A longer type is described by the fields that change. */
    private static final int LONGEST_TYPE = 120;

    private static final int MAX_LISTED = 10;

    /** Returns one change for each entry of a map from a column to its new type. */
    public static List<Widen> of(Map<NestedField, Type> changes) {
      return changes.entrySet().stream()
          .map(
              change ->
                  new Widen(change.getKey().name(), change.getKey().type(), change.getValue()))
          .toList();
    }

    @Override
    public String describe() {
      if (TypeNames.of(type).length() <= LONGEST_TYPE || before.typeId() != type.typeId()) {
        return "widened column %s from %s to %s"
            .formatted(name, TypeNames.of(before), TypeNames.of(type));
      }
      List<String> changes = differences(name, before, type).toList();
      return "widened column %s: %s%s"
          .formatted(
              name,
              changes.stream().limit(MAX_LISTED).collect(joining(", ")),
              changes.size() > MAX_LISTED
                  ? " and %d more".formatted(changes.size() - MAX_LISTED)
                  : "");
    }

    private static Stream<String> differences(String path, @Nullable Type from, Type to) {
      if (from == null) {
        return Stream.of(
            "added %s (%s)".formatted(path, abbreviate(TypeNames.of(to), LONGEST_TYPE)));
      }
      if (!to.isNestedType() || from.typeId() != to.typeId()) {
        return TypeNames.same(from, to)
            ? Stream.empty()
            : Stream.of(
                "%s from %s to %s"
                    .formatted(
                        path,
                        abbreviate(TypeNames.of(from), LONGEST_TYPE),
                        abbreviate(TypeNames.of(to), LONGEST_TYPE)));
      }
      return to.asNestedType().fields().stream()
          .flatMap(
              field ->
                  differences(
                      path + (to.isStructType() ? "." + field.name() : "[]"),
                      from.asNestedType().fieldType(field.name()),
                      field.type()));
    }
  }
}
