package dev.firn.format.log;

import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.job.LogSettings;
import dev.firn.job.LogSettings.FieldType;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.ValueRules;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one log file. Each column declares its type instead of having it inferred, so a
 * field that has only dashes or whole numbers in the first files never needs another type later.
 */
final class LogColumns {
  private record Derived(Field column, List<Field> parts) {}

  private final LogSettings settings;
  private final RecordBuilder builder;
  private final ValueRules rules;
  private final ZoneId zone;
  private final Map<String, Field> fields = new HashMap<>();
  private final Map<String, Derived> instants = new LinkedHashMap<>();

  /** The values of the folders whose keys have a type in the settings, by cleaned name. */
  private final Map<String, String> folders = new LinkedHashMap<>();

  private int fieldsWhenDerived;

  LogColumns(LogSettings settings, RecordBuilder builder, Map<String, String> fromFolders) {
    this.settings = settings;
    this.builder = builder;
    this.rules = builder.rules();
    this.zone = Objects.requireNonNullElse(rules.timezone(), ZoneOffset.UTC);
    fromFolders.forEach((key, value) -> folders.put(ColumnNames.clean(key), value));
    folders.keySet().retainAll(settings.types().keySet());
  }

  /** Returns the field with this cleaned name, and declares its column on the first call. */
  Field field(String name) {
    return fields.computeIfAbsent(name, unused -> new Field(name, typeOf(name)));
  }

  /** Returns a field's type. The job's own {@code types} and {@code infer_types} come first. */
  FieldType typeOf(String name) {
    Type given = rules.types().get(rules.projection().renamed(name));
    boolean isText = given == null ? !rules.inferTypes() : given.typeId() == Type.TypeID.STRING;
    return isText ? FieldType.STRING : settings.types().getOrDefault(name, FieldType.STRING);
  }

  /** Returns whether a field's text is missing or is a value of the given type. */
  boolean fits(String text, FieldType type) {
    return isMissing(text) || LogValues.parse(text, type, zone) != null;
  }

  private static boolean isMissing(String text) {
    return text.isEmpty() || text.equals(LogValues.DASH);
  }

  /** Adds the values that come from folders and from other fields to the current record. */
  void finishRecord() {
    folders.forEach(
        (name, value) -> {
          Field field = field(name);
          if (!field.isInRecord()) {
            field.put(value);
          }
        });
    if (fieldsWhenDerived != fields.size()) {
      fieldsWhenDerived = fields.size();
      settings.instants().forEach(this::derive);
    }
    instants.values().forEach(this::putInstant);
  }

  private void derive(String name, List<String> partNames) {
    if (!instants.containsKey(name)
        && !fields.containsKey(name)
        && fields.keySet().containsAll(partNames)) {
      List<Field> parts = new ArrayList<>();
      partNames.forEach(part -> parts.add(field(part)));
      instants.put(name, new Derived(new Field(name, FieldType.TIMESTAMPTZ), parts));
    }
  }

  private void putInstant(Derived instant) {
    StringJoiner text = new StringJoiner(" ");
    for (Field part : instant.parts()) {
      if (!part.isInRecord() || part.validText == null) {
        return;
      }
      // A number that is the whole instant is Unix time, however few its digits.
      boolean isUnixTime = part.type == FieldType.LONG && instant.parts().size() == 1;
      text.add(StringUtils.leftPad(part.validText, isUnixTime ? LogValues.SECONDS_DIGITS : 0, '0'));
    }
    instant.column().put(text.toString());
  }

  /** One field of the log, and its column. */
  final class Field {
    private final String name;
    private final FieldType type;
    private final boolean dashIsZero;
    private final RecordColumn column;
    private long lastRecord;

    /** The field's text in {@link #lastRecord}, or null if that was missing or invalid. */
    private @Nullable String validText;

    private Field(String name, FieldType type) {
      this.name = name;
      this.type = type;
      this.dashIsZero = settings.dashIsZero().contains(name);
      this.column = builder.declare(List.of(name)).get(0);
      column.declare(LogValues.columnType(type));
    }

    boolean isInRecord() {
      return lastRecord == builder.records();
    }

    /** Adds the field's text to the current record. */
    void put(String written) {
      lastRecord = builder.records();
      validText = null;
      String text = dashIsZero && written.equals(LogValues.DASH) ? "0" : written;
      if ((type == FieldType.STRING ? text.equals(LogValues.DASH) : isMissing(text))
          || column.isNull(text)) {
        return;
      }
      Object value = LogValues.parse(text, type, zone);
      if (value == null) {
        column.invalid(
            text,
            "The field %s has %s, which is not a %s. If the line is right, set types: {%s: string}. If the file is another kind of log, exclude it."
                .formatted(
                    name,
                    HoldReason.quote(text),
                    type.name().toLowerCase(Locale.ROOT),
                    column.name()));
      } else {
        validText = text;
        column.typed(value);
      }
    }
  }
}
