package dev.firn.format;

import dev.firn.job.ReadSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/** One row of an XML file, or a part of one, read into memory. */
final class XmlElement {
  /** In JSON text, the key of an element's own text when it also has attributes or children. */
  static final String TEXT_KEY = "_value";

  /** What an element with no name or text would still cost, so that such ones count too. */
  private static final int ELEMENT_SIZE = 48;

  /** Attributes, named with a leading underscore, then children. Each name has all its values. */
  private Map<String, List<XmlElement>> parts = Map.of();

  /** The runs of text between children. */
  private final List<String> texts = new ArrayList<>(1);

  static boolean isText(int event) {
    return event == XMLStreamConstants.CHARACTERS
        || event == XMLStreamConstants.CDATA
        || event == XMLStreamConstants.SPACE;
  }

  /** Reads the element that has just started, through its end tag. */
  static XmlElement read(XmlEvents events, Content content) throws XMLStreamException {
    return new Reading(events, content).element(0);
  }

  /** The values of a row by their key. Its own text goes under its tag. */
  Map<String, @Nullable String> asRow(String tag) {
    Map<String, @Nullable String> row = new LinkedHashMap<>();
    withOwnText(tag).forEach((name, values) -> row.put(name, asText(values)));
    return row;
  }

  /** A plain element's text, and anything else as JSON. */
  static @Nullable String asText(List<XmlElement> values) {
    return values.size() == 1 && values.get(0).isPlain()
        ? values.get(0).text()
        : JSON.std.asString(tree(values));
  }

  boolean isEmpty() {
    return isPlain() && StringUtils.isBlank(text());
  }

  boolean isPlain() {
    return parts.isEmpty();
  }

  @Nullable String text() {
    return texts.isEmpty() ? null : texts.get(0);
  }

  Map<String, List<XmlElement>> withOwnText(String key) {
    Map<String, List<XmlElement>> all = new LinkedHashMap<>(parts);
    List<XmlElement> own =
        texts.stream().filter(text -> !text.isBlank()).map(XmlElement::plain).toList();
    if (!own.isEmpty()) {
      String free = key;
      while (all.containsKey(free)) {
        free += "_text";
      }
      all.put(free, own);
    }
    return all;
  }

  private static @Nullable Object tree(List<XmlElement> values) {
    List<@Nullable Object> trees = new ArrayList<>();
    values.forEach(value -> trees.add(value.tree()));
    return trees.size() == 1 ? trees.get(0) : trees;
  }

  private @Nullable Object tree() {
    if (isPlain()) {
      return text();
    }
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    withOwnText(TEXT_KEY).forEach((name, values) -> object.put(name, tree(values)));
    return object;
  }

  private static XmlElement plain(String text) {
    XmlElement element = new XmlElement();
    element.texts.add(text);
    return element;
  }

  private void add(String name, XmlElement part) {
    parts = parts.isEmpty() ? new LinkedHashMap<>() : parts; // Most elements have none.
    parts.computeIfAbsent(name, unused -> new ArrayList<>(1)).add(part);
  }

  /** Reads one row, within the limits. */
  private static final class Reading {
    private final XmlEvents events;
    private final XMLStreamReader xml;
    private final Content content;
    private final ReadSettings.Limits limits;
    private final long line;
    private long size;

    Reading(XmlEvents events, Content content) {
      this.events = events;
      this.xml = events.reader();
      this.content = content;
      this.limits = content.settings().limits();
      this.line = xml.getLocation().getLineNumber();
    }

    XmlElement element(int depth) throws XMLStreamException {
      if (depth > limits.nesting()) {
        throw BadFile.tooDeep(line, limits);
      }
      XmlElement element = new XmlElement();
      count(ELEMENT_SIZE + xml.getLocalName().length());
      readAttributes(element);
      StringBuilder text = new StringBuilder();
      boolean hasChild = false;
      while (true) {
        int event = events.next();
        if (isText(event)) {
          count(xml.getTextLength());
          text.append(xml.getTextCharacters(), xml.getTextStart(), xml.getTextLength());
        } else if (event == XMLStreamConstants.START_ELEMENT
            || event == XMLStreamConstants.END_ELEMENT) {
          if (!text.isEmpty()) {
            element.texts.add(text.toString());
            text.setLength(0);
          }
          if (event == XMLStreamConstants.END_ELEMENT) {
            if (hasChild && !element.texts.stream().allMatch(String::isBlank)) {
              content.note(
                  "<%s> mixes text with elements; both are kept, but not their order"
                      .formatted(xml.getLocalName()));
            }
            return element;
          }
          hasChild = true;
          element.add(XmlEvents.withoutPrefix(xml.getLocalName()), element(depth + 1));
        }
      }
    }

    private void readAttributes(XmlElement element) {
      for (int i = 0; i < xml.getAttributeCount(); i++) {
        String name = xml.getAttributeLocalName(i);
        if (XmlEvents.isData(name)) {
          count(ELEMENT_SIZE + xml.getAttributeValue(i).length());
          element.add("_" + XmlEvents.withoutPrefix(name), plain(xml.getAttributeValue(i)));
        }
      }
    }

    private void count(int characters) {
      size += characters;
      if (size > limits.recordSize()) {
        throw BadFile.recordTooLarge(line, limits);
      }
    }
  }
}
