package dev.firn.format.spi;

import dev.firn.format.io.BadFileException;
import dev.firn.schema.infer.ColumnReader;
import dev.firn.schema.infer.PlainColumnReader;
import dev.firn.schema.infer.PlainTypedReader;
import dev.firn.schema.names.Header;
import dev.firn.schema.nested.NestedValue;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** One column of the file, with a method for each way in which a file can represent a value. */
public final class RecordColumn {
  final Header header;
  final ColumnReader reader;
  private final CurrentRow row;
  private final @Nullable PlainColumnReader plain;
  boolean declared;
  long lastRecord;

  /** Gets every value that this column gets; see {@link ShadowColumns}. */
  @Nullable RecordColumn shadow;

  RecordColumn(
      Header header, ColumnReader reader, @Nullable PlainColumnReader plain, CurrentRow row) {
    this.row = row;
    this.plain = plain;
    this.header = header;
    this.reader = reader;
  }

  boolean isFromFolder() {
    return !declared && lastRecord == 0;
  }

  /** Sets the type from the file's schema. Values must then be passed to {@link #typed}. */
  public void declare(Type type) {
    reader.declare(type);
    row.allValuesFit &= reader.fits();
    if (shadow != null) {
      shadow.declare(type);
    }
  }

  public String name() {
    return reader.name();
  }

  /** Returns the number of the last record that had this column's key, or 0 if none had it. */
  public long lastRecord() {
    return lastRecord;
  }

  /** Adds untyped text, such as a CSV cell, whose type is inferred from its content. */
  public void text(String text) {
    put(reader.text(text, row.line));
    if (shadow != null) {
      shadow.text(text);
    }
  }

  /** Adds untyped text that is a value even if {@code null_values} lists it. */
  public void literal(String text) {
    put(reader.literal(text, row.line));
    if (shadow != null) {
      shadow.literal(text);
    }
  }

  /** Adds a typed number or boolean, such as a JSON number, in standard notation. */
  public void scalar(String text) {
    put(reader.scalar(text, row.line));
    if (shadow != null) {
      shadow.scalar(text);
    }
  }

  /** Adds a number in standard notation that its producer stores as a decimal. */
  public void decimal(String text) {
    put(reader.decimal(text, row.line));
    if (shadow != null) {
      shadow.decimal(text);
    }
  }

  /** Adds a workbook's text cell, which may be a number, so a column with a type converts it. */
  public void cell(String text) {
    put(reader.cell(text, row.line));
    if (shadow != null) {
      shadow.cell(text);
    }
  }

  /** Adds a value that is invalid for the type that the file itself declares. */
  public void invalid(String text, String reason) {
    reader.invalid(text, row.line, reason);
    put(null);
    if (shadow != null) {
      shadow.invalid(text, reason);
    }
  }

  /** Returns whether the job's settings treat this text as null. */
  public boolean isNull(String text) {
    return reader.isNull(text);
  }

  /** Adds a value that the file marks as a string, such as a JSON string. */
  public void string(String text) {
    put(reader.string(text, row.line));
    if (shadow != null) {
      shadow.string(text);
    }
  }

  /** Adds an object or an array, as JSON text. */
  public void nested(String json) {
    nested(json, null);
  }

  /** Adds an object or an array, and a form of it that says more about its parts than JSON can. */
  public void nested(String json, @Nullable Supplier<NestedValue> parsed) {
    put(reader.nested(json, parsed, row.line));
    if (shadow != null) {
      shadow.nested(json, parsed);
    }
  }

  /** Adds the text of an XML element or attribute, which is JSON if the element has parts. */
  public void element(String text) {
    put(reader.element(text, row.line));
    if (shadow != null) {
      shadow.element(text);
    }
  }

  /** Adds a value of the type that was passed to {@link #declare(Type)}. */
  public void typed(Object value) {
    put(reader.typed(value, row.line));
    if (shadow != null) {
      shadow.typed(value);
    }
  }

  /** Does what the method for {@code form} does, but makes no string of a plain value. */
  public void chars(PlainColumnReader.Form form, char[] chars, int start, int length) {
    if (plain == null
        || row.hasSharedColumns
        || !plain.read(form, chars, start, length, row.position)) {
      addAsString(form, new String(chars, start, length));
    } else if (shadow != null
        && (shadow.plain == null || !shadow.plain.follow(plain, form, chars, start, length))) {
      shadow.addAsString(form, new String(chars, start, length));
    }
  }

  /** Returns the shortcut for values of a type that the file declares, or null if there is none. */
  @Nullable PlainTypedReader plainReaderFor(Type type) {
    PlainTypedReader own = plain == null ? null : plain.forDeclared(type);
    if (own != null && shadow != null) {
      // A shadow has no shortcut if the types setting names its column. It then need not count the
      // values that fit.
      own.alsoCountIn(shadow.plainReaderFor(type));
    }
    return own;
  }

  /** Adds the value of a {@code key=value} folder. */
  void folder(String text) {
    put(reader.folder(text, row.line));
    if (shadow != null) {
      shadow.folder(text);
    }
  }

  private void addAsString(PlainColumnReader.Form form, String text) {
    switch (form) {
      case TEXT -> text(text);
      case SCALAR -> scalar(text);
      case STRING -> string(text);
    }
  }

  private void put(@Nullable Object value) {
    row.allValuesFit &= reader.fits();
    row.rescue(reader.name(), reader.takeRescued());
    if (value != null && row.allValuesFit) {
      Object earlier =
          row.hasSharedColumns ? row.get(reader.position()) : row.values[reader.position()];
      if (earlier != null && !Objects.deepEquals(earlier, value)) {
        throw BadFileException.twoValues(row.line, reader.name(), header.text());
      }
      row.values[reader.position()] = value;
    }
  }
}
