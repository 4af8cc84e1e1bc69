package dev.firn.format.spi;

import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.Header;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The table column, or the nested field of a column, into which a field of a file is loaded. A
 * format that declares its own types, such as Parquet, consults this record to choose a
 * representation that matches the existing table.
 *
 * @param column the name of the top-level column
 * @param nameBeforeRename the name of the column before the {@code rename} setting is applied
 * @param type the type of this field in the table or, failing that, in the job's "types" setting;
 *     null if neither has a type, or if the job leaves the column out and no expression uses it
 * @param hasConfiguredType whether the job's "types" setting has an entry for the column
 */
public record TableField(
    String column, String nameBeforeRename, @Nullable Type type, boolean hasConfiguredType) {
  /** Returns the table column into which the file's column named {@code key} is loaded. */
  public static TableField of(String key, TargetSchema target) {
    return of(new Header(Header.normalise(key, 0), 1), target);
  }

  public static TableField of(Header header, TargetSchema target) {
    String nameBeforeRename = target.headerMapping().namer().name(List.of(header)).get(0);
    String column = target.nameFor(header, nameBeforeRename);
    Type given = target.rules().types().get(column);
    Type type = target.column(column).map(NestedField::type).orElse(given);
    boolean read = target.projection().isChosen(column) || target.isHidden(column);
    return new TableField(column, nameBeforeRename, read ? type : null, given != null);
  }

  /**
   * Returns whether text may be loaded into this field. Durations, intervals and variants are
   * normally loaded as text. However, firn 0.1 loaded them as their raw integers and bytes, and
   * text must not be mixed into a column that firn 0.1 created.
   */
  boolean acceptsText() {
    return type == null || type.typeId() == Type.TypeID.STRING || isVariant();
  }

  public boolean isVariant() {
    return type != null && type.typeId() == Type.TypeID.VARIANT;
  }

  public TableField field(String name) {
    if (type == null || !type.isStructType()) {
      return withType(null);
    }
    NestedField exact = type.asStructType().field(name);
    return withType(
        exact != null
            ? exact.type()
            : type.asStructType().fields().stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .map(NestedField::type)
                .findFirst()
                .orElse(null));
  }

  public TableField element() {
    return withType(type != null && type.isListType() ? type.asListType().elementType() : null);
  }

  public TableField key() {
    return withType(type != null && type.isMapType() ? type.asMapType().keyType() : null);
  }

  public TableField value() {
    return withType(type != null && type.isMapType() ? type.asMapType().valueType() : null);
  }

  public TableField withType(@Nullable Type other) {
    return new TableField(column, nameBeforeRename, other, hasConfiguredType);
  }
}
