package dev.firn.schema.nested;

import dev.firn.schema.nested.NestedValue.Form;
import dev.firn.schema.nested.NestedValue.Items;
import dev.firn.schema.nested.NestedValue.Leaf;
import dev.firn.schema.nested.NestedValue.Members;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Converts between JSON text and {@link NestedValue}. */
public final class NestedJson {
  /** The job's own limits apply instead of Jackson's. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private NestedJson() {}

  /**
   * Returns the object or array that a text consists of. Returns null for any other text, for a
   * value with more than {@code maxDepth} levels, and for one that UTF-8 cannot store.
   */
  public static @Nullable NestedValue parse(String text, int maxDepth) {
    try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), text)) {
      JsonToken first = json.nextToken();
      if (first == null || !first.isStructStart()) {
        return null;
      }
      NestedValue value = read(json, maxDepth);
      // An escape can spell half of a surrogate pair.
      boolean storable =
          !text.contains("\\u") || StandardCharsets.UTF_8.newEncoder().canEncode(print(value));
      return storable && json.nextToken() == null ? value : null;
    } catch (JacksonException notJson) {
      return null;
    }
  }

  private static @Nullable NestedValue read(JsonParser json, int levelsLeft) {
    JsonToken token = json.currentToken();
    if (!token.isStructStart()) {
      return token == JsonToken.VALUE_NULL
          ? null
          : new Leaf(token == JsonToken.VALUE_STRING ? Form.STRING : Form.SCALAR, json.getString());
    }
    if (levelsLeft == 0) {
      throw new StreamConstraintsException("The value has too many levels");
    }
    List<@Nullable NestedValue> values = new ArrayList<>();
    if (token == JsonToken.START_ARRAY) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        values.add(read(json, levelsLeft - 1));
      }
      return new Items(values);
    }
    List<String> keys = new ArrayList<>();
    for (String key = json.nextName(); key != null; key = json.nextName()) {
      keys.add(key);
      json.nextToken();
      values.add(read(json, levelsLeft - 1));
    }
    return new Members(keys, values);
  }

  /** Returns a value as compact JSON, in which numbers keep their digits. */
  public static String print(@Nullable NestedValue value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), text)) {
      write(json, value);
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, @Nullable NestedValue value) {
    if (value instanceof Members object) {
      json.writeStartObject();
      for (int i = 0; i < object.keys().size(); i++) {
        json.writeName(object.keys().get(i));
        write(json, object.values().get(i));
      }
      json.writeEndObject();
    } else if (value instanceof Items array) {
      json.writeStartArray();
      array.values().forEach(item -> write(json, item));
      json.writeEndArray();
    } else if (!(value instanceof Leaf leaf)) {
      json.writeNull();
    } else if (leaf.form() == Form.SCALAR || leaf.form() == Form.DECIMAL) {
      json.writeRawValue(leaf.text());
    } else {
      json.writeString(leaf.text());
    }
  }
}
