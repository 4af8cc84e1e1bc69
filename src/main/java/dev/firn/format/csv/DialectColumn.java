package dev.firn.format.csv;

import dev.firn.feed.dialect.Dialect;
import dev.firn.feed.dialect.Syntax;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordColumn;
import dev.firn.schema.TargetSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Passes one column's values on, in the spelling that firn's types expect. A producer's own
 * spelling is replaced only where the column has the matching type, or has no type yet. Without a
 * type, values are only profiled and are read again later, so a column that turns out to be text
 * keeps them as they were written.
 */
final class DialectColumn {
  private static final String KEPT_MARKER =
      "\\N was loaded as text; if the file was written with NULL AS, set null_values: ['\\N']";
  private static final String KEPT_BACKSLASHES =
      "backslashes were loaded as text; if the file was written with ESCAPE, set csv: {escape: '\\'}";

  private final RecordColumn column;
  private final Dialect dialect;
  private final OpenFile file;
  private final boolean isNew;
  private final boolean mayHoldBooleans;
  private final boolean mayHoldDates;
  private boolean sawShortBoolean;
  private boolean sawLongBoolean;
  private boolean sawZeroDate;
  private boolean sawNull;
  private boolean sawEmptyString;
  private @Nullable String lastProfiled;

  DialectColumn(RecordColumn column, Dialect dialect, TargetSchema target, OpenFile file) {
    String name = column.name();
    Type type = target.column(name).map(NestedField::type).orElse(target.rules().types().get(name));
    Type.TypeID id = type == null ? null : type.typeId();
    this.column = column;
    this.dialect = dialect;
    this.file = file;
    this.isNew =
        type == null
            && target.rules().inferTypes()
            && target.isRead(name)
            && !target.isForbiddenNewColumn(name);
    this.mayHoldBooleans = dialect.abbreviatesBooleans() && (isNew || id == Type.TypeID.BOOLEAN);
    this.mayHoldDates = isNew || id == Type.TypeID.DATE || id == Type.TypeID.TIMESTAMP;
  }

  void put(DialectRow.Cell cell, Syntax syntax) {
    String text = cell.text();
    if (text == null || (text.isEmpty() && !column.isNull(text))) {
      putNullOrEmpty(text == null);
      return;
    }
    if (dialect.hidesItsOptions() && text.indexOf('\\') >= 0) {
      noteBackslash(text, cell);
    }
    // The producer escapes or quotes a value that would otherwise look like its null marker.
    if (cell.escaped()
        ? file.settings().values().nullValues().forAll().contains(text)
        : cell.quoted() && syntax.nulls().markers().contains(text)) {
      column.literal(text);
    } else if (mayHoldDates && dialect.isZeroDate(text)) {
      noteZeroDate();
    } else if (mayHoldBooleans && !column.isNull(text)) {
      putBoolean(text);
    } else {
      column.text(text);
    }
    if (isNew && !column.isNull(text)) {
      lastProfiled = text;
      profileIfText();
    }
  }

  /**
   * An empty string is a value, so it creates its column. It is null among numbers or dates, since
   * some producers write a null that way, unless the column's nulls are written in another way.
   */
  private void putNullOrEmpty(boolean isNull) {
    sawNull |= isNull;
    sawEmptyString |= !isNull;
    if (!isNull) {
      column.string("");
    }
    profileIfText();
  }

  /** Profiles the last value again as a string, once the column has shown itself to be text. */
  private void profileIfText() {
    if (sawNull && sawEmptyString && lastProfiled != null) {
      column.string(lastProfiled);
      lastProfiled = null;
    }
  }

  private void putBoolean(String text) {
    boolean isShort = text.equals("t") || text.equals("f");
    sawShortBoolean |= isShort;
    sawLongBoolean |= isNew && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
    if (sawShortBoolean && sawLongBoolean) {
      // The producer spells every boolean alike, so a column with both spellings is text.
      column.string(text);
    } else {
      column.text(isShort ? String.valueOf(text.equals("t")) : text);
    }
  }

  private void noteBackslash(String text, DialectRow.Cell cell) {
    if (text.equals("\\N") && !cell.escaped() && !column.isNull(text)) {
      file.note(KEPT_MARKER);
    } else if (file.settings().csv().escape() == null
        && (text.contains("\\\\") || text.contains("\\\"") || text.endsWith("\\"))) {
      file.note(KEPT_BACKSLASHES);
    }
  }

  private void noteZeroDate() {
    if (!sawZeroDate) {
      sawZeroDate = true;
      file.note(
          "column %s has zero dates (0000-00-00), which are null unless the column is a string"
              .formatted(column.name()));
    }
  }
}
