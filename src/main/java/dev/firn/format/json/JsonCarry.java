package dev.firn.format.json;

import dev.firn.format.carry.CarriedFields;
import dev.firn.format.carry.EnclosingRecords;
import dev.firn.format.carry.ReadAhead;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.format.text.Surrogates;
import dev.firn.job.JsonSettings;
import dev.firn.job.ReadSettings;
import dev.firn.schema.infer.PlainColumnReader;
import java.io.Reader;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Finds the fields of {@code json.carry} with a parser of its own, which runs ahead of the one that
 * reads the rows. As a listener, it follows the latter.
 */
final class JsonCarry implements JsonRecordFinder.Listener {
  private final CarriedFields fields;
  private final JsonFile file;
  private final RecordBuilder builder;
  private final ReadSettings settings;
  private final JsonFactory factory;
  private final long linesBefore;
  private final ReadAhead text;
  private final JsonParser ahead;
  private final JsonRecordFinder finder;
  private final EnclosingRecords<Value> records;

  /** A value that fills one column. A flattened object has one for each of its members. */
  private record Value(String keyInRow, JsonToken token, String text) implements Serializable {}

  JsonCarry(Reader source, long linesBefore, JsonFile file, CarriedFields fields) {
    this.file = file;
    this.fields = fields;
    this.builder = file.builder;
    this.settings = file.settings;
    this.factory = file.factory;
    this.linesBefore = linesBefore;
    this.text = new ReadAhead(source);
    this.ahead = factory.createParser(ObjectReadContext.empty(), text.leader());
    this.finder = new JsonRecordFinder(ahead, linesBefore, settings, false, new Leader());
    this.records = new EnclosingRecords<>(this::advance, settings.limits());
  }

  /** Returns the text for the parser that reads the rows. */
  Reader text() {
    return text.follower(this::advance);
  }

  private boolean advance() {
    JsonToken row = finder.next();
    if (row != null) {
      records.addRow();
      finder.skip(row);
    }
    return row != null;
  }

  @Override
  public void enter(@Nullable String wildcardKey) {
    records.enter();
  }

  @Override
  public void leave() {
    records.leave();
  }

  @Override
  public void finishTopValue(@Nullable BadFileException pathNotFound) {}

  /** Adds the carried values to the builder's current record. */
  void put() {
    fields.forEach(records, (field, values) -> values.forEach(this::put));
  }

  private void put(Value value) {
    RecordColumn column = builder.forKey(value.keyInRow());
    if (value.token().isStructStart()) {
      column.nested(value.text());
    } else if (value.token() != JsonToken.VALUE_NULL) {
      column.chars(
          value.token() == JsonToken.VALUE_STRING
              ? PlainColumnReader.Form.STRING
              : PlainColumnReader.Form.SCALAR,
          value.text().toCharArray(),
          0,
          value.text().length());
    }
  }

  void close() {
    ahead.close();
    text.close();
    records.close();
  }

  private final class Leader implements JsonRecordFinder.Listener {
    @Override
    public void enter(@Nullable String wildcardKey) {
      records.open();
      if (wildcardKey != null && fields.fieldOf(JsonSettings.KEY_COLUMN) != null) {
        add(
            JsonSettings.KEY_COLUMN,
            fields.keyInRow(JsonSettings.KEY_COLUMN),
            JsonToken.VALUE_STRING,
            wildcardKey);
      }
    }

    @Override
    public boolean readMember(String prefix, String name) {
      boolean byPath = !prefix.isEmpty() && (settings.json().flatten() || fields.isOnPath(prefix));
      return readIfCarried(name, 1) || (byPath && readIfCarried(prefix + name, 1));
    }

    /** Reads the current value if it is carried or may contain a carried field. */
    private boolean readIfCarried(String key, int depth) {
      String field = fields.fieldOf(key);
      if (field != null) {
        read(field, fields.keyInRow(key), depth);
        return true;
      }
      boolean leadsToField =
          (isFlattened(key, depth) && fields.mayContainField(key))
              || (ahead.currentToken() == JsonToken.START_OBJECT && fields.isOnPath(key));
      if (!leadsToField) {
        return false;
      }
      for (String name = ahead.nextName(); name != null; name = ahead.nextName()) {
        JsonToken token = ahead.nextToken();
        if (!readIfCarried(key + "." + name, depth + 1)) {
          finder.skip(token);
        }
      }
      return true;
    }

    private void read(String field, String key, int depth) {
      JsonToken token = ahead.currentToken();
      if (!isFlattened(key, depth)) {
        add(
            field,
            key,
            token,
            token.isStructStart()
                ? JsonRecords.copyNested(ahead, factory, settings.limits(), line())
                : ahead.getString());
        return;
      }
      String name = ahead.nextName();
      if (name == null) {
        add(field, key, JsonToken.VALUE_NULL, "");
      }
      for (; name != null; name = ahead.nextName()) {
        ahead.nextToken();
        read(field, key + "." + name, depth + 1);
      }
    }

    private boolean isFlattened(String key, int depth) {
      if (depth > settings.limits().nesting()) {
        throw BadFileException.tooDeep(line(), settings.limits());
      }
      return settings.json().flatten()
          && ahead.currentToken() == JsonToken.START_OBJECT
          && !builder.hasConfiguredType(key);
    }

    private void add(String field, String key, JsonToken token, String value) {
      long line = line();
      fields.noteField();
      records.add(
          field,
          new Value(
              Surrogates.requirePaired(key, line), token, Surrogates.requirePaired(value, line)),
          (long) key.length() + value.length(),
          line);
    }

    private long line() {
      return linesBefore + ahead.currentTokenLocation().getLineNr();
    }

    @Override
    public void leave() {
      records.end();
    }

    @Override
    public void finishTopValue(@Nullable BadFileException pathNotFound) {
      file.noteParent(pathNotFound);
    }
  }
}
