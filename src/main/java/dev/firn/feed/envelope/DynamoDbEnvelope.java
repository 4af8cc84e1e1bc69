package dev.firn.feed.envelope;

import static java.util.Objects.requireNonNull;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.OpenFile;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.SuggestedSetting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Types;

/**
 * Unwraps DynamoDB JSON: the items of a full export, the records of an incremental export, and bare
 * items such as a scan returns.
 */
final class DynamoDbEnvelope implements Envelope {
  private static final Set<String> TAGS =
      Set.of("S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS");
  private static final String A_VALUE = "a DynamoDB attribute value";

  /** A full export is older than every change that is applied to it. */
  private static final long FULL_EXPORT = 0;

  private final EnvelopeFile file;
  private Set<String> checkedKey = Set.of();

  DynamoDbEnvelope(EnvelopeFile file) {
    this.file = file;
  }

  static void refuseIon(OpenFile file) {
    if (file.extension().equals("ion") || file.head().stripLeading().startsWith("$ion_")) {
      throw BadFileException.of(
          "This export is in Amazon Ion, which firn does not read. Export the table again in the format DYNAMODB_JSON.");
    }
  }

  @Override
  public List<Row> rows(Node record) {
    if (record.has("Keys") && record.get("Metadata").has("WriteTimestampMicros")) {
      return List.of(change(record));
    }
    Node item = record.members().size() == 1 && record.has("Item") ? record.get("Item") : record;
    if (item.members().values().stream().noneMatch(DynamoDbEnvelope::isWrapped)) {
      throw file.foreign("a DynamoDB item");
    }
    Node attributes = attributes(item);
    return List.of(
        file.isUpsert()
            ? upsertRow(attributes, false, FULL_EXPORT)
            : out -> out.putMembers(attributes));
  }

  private Row change(Node record) {
    Node keys = attributes(record.get("Keys"));
    requireKey(keys.members().keySet());
    Node time = record.get("Metadata").get("WriteTimestampMicros");
    long micros =
        Values.whole(time.has("N") ? time.get("N") : time)
            .orElseThrow(() -> file.malformed(time, "a time in microseconds"));
    boolean deletes = record.get("NewImage").isNull();
    Node image = record.get(deletes ? "OldImage" : "NewImage");
    Map<String, Node> row = new LinkedHashMap<>(keys.members());
    if (!image.isNull()) {
      row.putAll(attributes(image).members());
    }
    return upsertRow(new Node.Struct(row), deletes, micros);
  }

  private Row upsertRow(Node attributes, boolean deletes, long micros) {
    return ChangeColumns.upsertRow(
        file,
        attributes,
        deletes,
        new Node.Typed(Types.LongType.get(), micros),
        out -> out.putMembers(attributes));
  }

  /** Holds the file unless the stream is an upsert by the attributes that identify an item. */
  private void requireKey(Set<String> attributes) {
    if (!checkedKey.isEmpty() && checkedKey.equals(attributes)) {
      return;
    }
    ColumnProjection projection = file.target().projection();
    List<String> columns =
        attributes.stream().map(name -> projection.renamed(ColumnNames.clean(name))).toList();
    SuggestedSetting fix = SuggestedSetting.quoting(List.of("key"), columns);
    if (!file.isUpsert()) {
      throw file.hold(
          "This record of an incremental export changes an item, so it cannot be appended. Set %s, with mode: upsert or history."
              .formatted(fix.yaml()));
    }
    List<String> key = requireNonNull(projection.upsert()).key();
    if (!key.containsAll(columns) && key.stream().noneMatch(projection.computed()::containsKey)) {
      throw file.hold(
          "The key setting lacks part of the table's primary key, so different items would replace each other. Set %s, and sync with --full-refresh."
              .formatted(fix.yaml()));
    }
    checkedKey = attributes;
  }

  private static boolean isWrapped(Node value) {
    return value.members().size() == 1 && TAGS.containsAll(value.members().keySet());
  }

  private Node attributes(Node map) {
    if (!(map instanceof Node.Struct attributes)) {
      throw file.malformed(map, "a map of DynamoDB attributes");
    }
    return attributes.map((name, value) -> unwrap(value));
  }

  private Node unwrap(Node wrapper) {
    if (!isWrapped(wrapper)) {
      throw file.malformed(wrapper, A_VALUE);
    }
    String tag = wrapper.members().keySet().iterator().next();
    return unwrap(tag, wrapper.get(tag), wrapper);
  }

  private Node unwrap(String tag, Node value, Node wrapper) {
    Node plain =
        switch (tag) {
          case "S", "B" -> value instanceof Node.Text ? Node.verbatim(value.text()) : null;
          case "N" -> Values.decimal(value.text()).orElse(null);
          case "BOOL" ->
              value.text().equals("true") || value.text().equals("false")
                  ? new Node.Scalar(value.text())
                  : null;
          case "NULL" -> Node.NULL;
          case "M" -> attributes(value);
          case "L" -> value instanceof Node.Array list ? list.map(this::unwrap) : null;
          default ->
              value instanceof Node.Array set
                  ? set.map(item -> unwrap(tag.substring(0, 1), item, wrapper))
                  : null;
        };
    if (plain == null) {
      throw file.malformed(wrapper, A_VALUE);
    }
    return plain;
  }
}
