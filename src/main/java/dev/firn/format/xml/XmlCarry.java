package dev.firn.format.xml;

import dev.firn.format.carry.CarriedFields;
import dev.firn.format.carry.EnclosingRecords;
import dev.firn.format.carry.ReadAhead;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.job.ReadSettings;
import java.io.Reader;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of {@code xml.carry} with a parser of its own, which runs ahead of the one that
 * reads the rows. A field is an attribute or a child of an element that encloses the row.
 */
final class XmlCarry {
  private final OpenFile file;
  private final ReadSettings.Limits limits;
  private final XmlRowTag rowTag;
  private final RecordBuilder builder;
  private final CarriedFields fields;
  private final ReadAhead text;
  private final BoundedXmlParser ahead;
  private final XMLStreamReader xml;
  private final EnclosingRecords<Value> records;

  /** The names of the elements that are open in the leading parser, from the root down. */
  private final List<String> open = new ArrayList<>();

  private final Deque<XmlNamespaces> namespaces = new ArrayDeque<>(List.of(XmlNamespaces.NONE));

  /** The name of the carried element that the rows' parser is in, and how deep it is in it. */
  private String carriedElement = "";

  private int depthInCarried;

  private record Value(String parent, String name, String path, XmlElement element)
      implements Serializable {}

  XmlCarry(OpenFile file, XmlRowTag rowTag, RecordBuilder builder) throws XMLStreamException {
    this.file = file;
    this.limits = file.settings().limits();
    this.rowTag = rowTag;
    this.builder = builder;
    this.fields = new CarriedFields("xml", file.settings().xml().carry(), file, builder);
    this.text = new ReadAhead(file.text());
    this.ahead = new BoundedXmlParser(text.leader(), limits);
    this.xml = ahead.reader();
    this.records = new EnclosingRecords<>(this::advance, limits);
  }

  /** Returns the text for the parser that reads the rows. */
  Reader text() {
    return text.follower(this::advance);
  }

  CarriedFields fields() {
    return fields;
  }

  private boolean advance() {
    try {
      if (!xml.hasNext()) {
        return false;
      }
      int event = ahead.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        readElement(BoundedXmlParser.withoutPrefix(xml.getLocalName()));
      } else if (event == XMLStreamConstants.END_ELEMENT) {
        open.remove(open.size() - 1);
        namespaces.pop();
        records.end();
      }
      return true;
    } catch (XMLStreamException e) {
      throw BoundedXmlParser.explain(e, line(), limits);
    }
  }

  private void readElement(String name) throws XMLStreamException {
    open.add(name);
    if (rowTag.matches(open)) {
      open.remove(open.size() - 1);
      records.addRow();
      skipElement();
    } else if (isCarried(name, open.size())) {
      open.remove(open.size() - 1);
      add(name, XmlElement.read(ahead, namespaces.getFirst(), file));
    } else {
      namespaces.push(namespaces.getFirst().within(xml));
      records.open();
      for (int i = 0; i < xml.getAttributeCount(); i++) {
        String attribute = xml.getAttributeLocalName(i);
        if (BoundedXmlParser.isData(attribute)) {
          String key = XmlElement.attributeKey(attribute);
          add(key, XmlElement.plain(key, xml.getAttributeValue(i)));
        }
      }
    }
  }

  private boolean isCarried(String name, int depth) {
    return depth > 1 && (fields.fieldOf(name) != null || fields.isOnPath(name));
  }

  private void skipElement() throws XMLStreamException {
    for (int depth = 1; depth > 0; ) {
      int event = ahead.next();
      depth += event == XMLStreamConstants.START_ELEMENT ? 1 : 0;
      depth -= event == XMLStreamConstants.END_ELEMENT ? 1 : 0;
    }
  }

  private void add(String name, XmlElement element) {
    add(new Value(open.get(open.size() - 1), name, name, element));
  }

  /** Adds an element or an attribute if it is carried, and otherwise its parts that are. */
  private void add(Value value) {
    String field = fields.fieldOf(value.path());
    if (field != null) {
      fields.noteField();
      records.add(
          field, value, StringUtils.length(XmlElement.asText(List.of(value.element()))), line());
    } else if (fields.isOnPath(value.path())) {
      for (Map.Entry<String, List<XmlElement>> part :
          value.element().partsWithOwnText(XmlElement.TEXT_KEY).entrySet()) {
        String path = value.path() + "." + part.getKey();
        part.getValue().forEach(inner -> add(new Value(value.name(), part.getKey(), path, inner)));
      }
    }
  }

  private long line() {
    return xml.getLocation().getLineNumber();
  }

  /** Follows the rows' parser into an element that is not a row. The root has the depth 1. */
  void enter(String name, int depth) {
    if (depthInCarried > 0) {
      depthInCarried++;
    } else if (isCarried(name, depth)) {
      carriedElement = name;
      depthInCarried = 1;
    } else {
      records.enter();
    }
  }

  void leave() {
    if (depthInCarried > 0) {
      depthInCarried--;
    } else {
      records.leave();
    }
  }

  /**
   * Adds the carried values to the builder's current record.
   *
   * @param ownKeys the keys of the row's own columns
   * @param typed null unless the job has an XSD
   */
  void put(Collection<String> ownKeys, @Nullable XsdRows typed) {
    if (depthInCarried > 0) {
      throw BadFileException.at(
          builder.line(),
          "xml.carry names <%s>, which contains this row. Name that element's attributes or children instead, without the element's own name."
              .formatted(carriedElement));
    }
    ownKeys.forEach(fields::requireNoClash);
    if (typed != null) {
      typed.declaredKeys().forEach(fields::requireNoClash);
    }
    fields.forEach(
        records,
        (field, values) -> {
          Value first = values.get(0);
          List<XmlElement> elements = values.stream().map(Value::element).toList();
          RecordColumn column = builder.forKey(fields.keyInRow(first.path()));
          if (typed != null) {
            typed.putCarried(first.parent(), first.name(), elements, column);
          } else {
            Optional.ofNullable(XmlElement.asText(elements)).ifPresent(column::element);
          }
        });
  }

  void close() {
    text.close();
    records.close();
  }
}
