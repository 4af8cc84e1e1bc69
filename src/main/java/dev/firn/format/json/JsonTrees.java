package dev.firn.format.json;

import dev.firn.feed.envelope.EnvelopeReader;
import dev.firn.feed.envelope.Node;
import dev.firn.format.io.BadFileException;
import dev.firn.format.text.Surrogates;
import dev.firn.job.ReadSettings;
import dev.firn.schema.rules.HoldReason;
import java.io.Reader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Parses JSON records into memory one at a time, for a stream that sets {@code json.envelope}. */
final class JsonTrees implements EnvelopeReader.Parser {
  /**
   * A value takes far more memory than its text, so it counts as at least this many characters
   * towards {@code limits.record_size}.
   */
  private static final int LEAST_SIZE = 16;

  private final ReadSettings.Limits limits;
  private final JsonFactory factory;
  private final JsonParser json;
  private final JsonRecordFinder recordFinder;
  private final long linesBefore;
  private long line = 1;
  private long size;

  JsonTrees(Reader text, long linesBefore, ReadSettings settings, JsonFactory factory) {
    this.limits = settings.limits();
    this.factory = factory;
    this.json = factory.createParser(ObjectReadContext.empty(), text);
    this.recordFinder =
        new JsonRecordFinder(json, linesBefore, settings, false, JsonRecordFinder.Listener.NONE);
    this.linesBefore = linesBefore;
  }

  @Override
  public EnvelopeReader.@Nullable Parsed next() {
    try {
      JsonToken token = recordFinder.next();
      if (token == null) {
        return null;
      }
      line = linesBefore + json.currentTokenLocation().getLineNr();
      size = 0;
      String key = recordFinder.key();
      Node value = token == JsonToken.VALUE_STRING ? quotedRecord() : read(json, 1);
      return new EnvelopeReader.Parsed(
          value, line, size, key == null ? Node.NULL : new Node.Text(counted(key)));
    } catch (StreamConstraintsException e) {
      throw BadFileException.recordTooLarge(line, limits);
    } catch (JacksonException e) {
      BadFileException.rethrowIfKnown(e);
      throw JsonRecords.syntaxError(
          e,
          linesBefore
              + (e.getLocation() == null ? json.currentLocation() : e.getLocation()).getLineNr());
    }
  }

  /** Reads a record that was passed on unparsed, and so was written as one JSON string. */
  private Node quotedRecord() {
    String text = json.getString();
    try (JsonParser inner = factory.createParser(ObjectReadContext.empty(), text)) {
      if (inner.nextToken() == JsonToken.START_OBJECT) {
        Node record = read(inner, 1);
        if (inner.nextToken() == null) {
          return record;
        }
      }
    } catch (JacksonException notJson) {
      // The envelope explains that a string is not one of its records.
    }
    return new Node.Text(counted(text));
  }

  private Node read(JsonParser parser, int depth) {
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && depth > limits.nesting()) {
      throw BadFileException.tooDeep(line, limits);
    }
    String text = counted(parser.getString());
    return switch (token) {
      case START_OBJECT -> object(parser, depth);
      case START_ARRAY -> array(parser, depth);
      case VALUE_NULL -> Node.NULL;
      case VALUE_STRING -> new Node.Text(text);
      default -> new Node.Scalar(text);
    };
  }

  private Node object(JsonParser parser, int depth) {
    Map<String, Node> members = new LinkedHashMap<>();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      if (members.put(counted(name), read(parser, depth + 1)) != null) {
        throw BadFileException.at(
            line,
            "An object has the key %s twice. %s"
                .formatted(HoldReason.quote(name), BadFileException.FIX_OR_EXCLUDE));
      }
    }
    return new Node.Struct(members);
  }

  private Node array(JsonParser parser, int depth) {
    List<Node> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(read(parser, depth + 1));
    }
    return new Node.Array(items);
  }

  private String counted(String text) {
    size += Math.max(text.length(), LEAST_SIZE);
    if (size > limits.recordSize()) {
      throw BadFileException.recordTooLarge(line, limits);
    }
    return Surrogates.requirePaired(text, line);
  }

  @Override
  public void close() {
    json.close();
  }
}
