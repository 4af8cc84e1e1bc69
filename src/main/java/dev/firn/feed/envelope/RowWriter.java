package dev.firn.feed.envelope;

import static java.util.Objects.requireNonNull;

import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.schema.nested.NestedJson;
import dev.firn.schema.nested.NestedValue;
import dev.firn.schema.nested.NestedValue.Form;
import dev.firn.schema.nested.NestedValue.Leaf;
import dev.firn.schema.value.TypedToText;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;

/** Puts unwrapped values into the columns of the current row. */
final class RowWriter {
  /** The parser has enforced {@code limits.nesting}, which may be above Jackson's own limit. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private final RecordBuilder builder;
  private final boolean flatten;

  /** The type of each column's last typed value. One column may have values of several types. */
  private final IdentityHashMap<RecordColumn, Type> declared = new IdentityHashMap<>();

  RowWriter(RecordBuilder builder, boolean flatten) {
    this.builder = builder;
    this.flatten = flatten;
  }

  void putMembers(Node object) {
    object.members().forEach(this::put);
  }

  void put(String name, Node value) {
    put(name, value, (column, same) -> same);
  }

  /** Puts a value whose meaning depends on the settings for its column. */
  void put(String name, Node value, BiFunction<RecordColumn, Node, Node> decode) {
    if (flatten && value instanceof Node.Struct && !builder.hasConfiguredType(name)) {
      value.members().forEach((member, inner) -> put(name + "." + member, inner));
    } else {
      RecordColumn column = builder.forKey(name);
      write(column, value.isNull() ? value : decode.apply(column, value));
    }
  }

  private void write(RecordColumn column, Node value) {
    if (value instanceof Node.Text) {
      column.string(value.text());
    } else if (value instanceof Node.Scalar) {
      column.scalar(value.text());
    } else if (value instanceof Node.Decimal) {
      column.decimal(value.text());
    } else if (value instanceof Node.Typed typed) {
      if (!typed.type().equals(declared.put(column, typed.type()))) {
        column.declare(typed.type());
      }
      column.typed(typed.value());
    } else if (!value.isNull()) {
      firstInvalid(value)
          .ifPresentOrElse(
              invalid ->
                  column.invalid(
                      value instanceof Node.Invalid ? value.text() : json(value), invalid.reason()),
              () -> column.nested(json(value), () -> requireNonNull(parts(value))));
    }
  }

  /** Returns a value with what its producer has said of each part, which JSON text would lose. */
  private static @Nullable NestedValue parts(Node value) {
    if (value instanceof Node.Struct) {
      return new NestedValue.Members(
          List.copyOf(value.members().keySet()), allParts(value.members().values()));
    }
    if (value instanceof Node.Array) {
      return new NestedValue.Items(allParts(value.items()));
    }
    if (value instanceof Node.Typed typed) {
      return switch (typed.type().typeId()) {
        case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE -> new Leaf(Form.SCALAR, typed.text());
        case DECIMAL -> new Leaf(Form.DECIMAL, typed.text());
        case DATE, TIMESTAMP -> new Leaf(Form.STRING, typed.text());
        case BINARY, FIXED ->
            new Leaf(Form.VERBATIM, Base64.getEncoder().encodeToString((byte[]) typed.value()));
        case STRUCT, LIST, MAP -> NestedJson.parse(typed.text(), Integer.MAX_VALUE);
        default -> new Leaf(Form.VERBATIM, typed.text());
      };
    }
    Form form =
        value instanceof Node.Scalar
            ? Form.SCALAR
            : value instanceof Node.Decimal ? Form.DECIMAL : Form.STRING;
    return value.isNull() ? null : new Leaf(form, value.text());
  }

  private static List<@Nullable NestedValue> allParts(Collection<Node> values) {
    List<@Nullable NestedValue> parts = new ArrayList<>(values.size());
    values.forEach(value -> parts.add(parts(value)));
    return parts;
  }

  private static Optional<Node.Invalid> firstInvalid(Node value) {
    if (value instanceof Node.Invalid invalid) {
      return Optional.of(invalid);
    }
    for (Node inner : value instanceof Node.Struct ? value.members().values() : value.items()) {
      Optional<Node.Invalid> invalid = firstInvalid(inner);
      if (invalid.isPresent()) {
        return invalid;
      }
    }
    return Optional.empty();
  }

  /** Returns a value as compact JSON, in which numbers keep their digits. */
  static String json(Node value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(ObjectWriteContext.empty(), text)) {
      generate(out, value);
    }
    return text.toString();
  }

  private static void generate(JsonGenerator out, Node value) {
    if (value instanceof Node.Struct) {
      out.writeStartObject();
      for (Map.Entry<String, Node> member : value.members().entrySet()) {
        out.writeName(member.getKey());
        generate(out, member.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof Node.Array) {
      out.writeStartArray();
      value.items().forEach(item -> generate(out, item));
      out.writeEndArray();
    } else if (value instanceof Node.Scalar || value instanceof Node.Decimal) {
      out.writeRawValue(value.text());
    } else if (value instanceof Node.Typed typed && !(typed.value() instanceof String)) {
      out.writeRawValue(TypedToText.json(typed.type(), typed.value()));
    } else if (value.isNull()) {
      out.writeNull();
    } else {
      out.writeString(value.text());
    }
  }
}
