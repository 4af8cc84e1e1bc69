package dev.firn.format.xml;

import static java.util.stream.Collectors.toSet;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.OpenFile;
import dev.firn.job.ReadSettings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * An XML element that has been read into memory: either a row, or something inside a row. An
 * attribute is represented as a child element that has only text.
 */
final class XmlElement implements Serializable {
  /**
   * The JSON key for an element's own text, used when an element that has attributes or children is
   * written as JSON.
   */
  static final String TEXT_KEY = "_value";

  /**
   * The size that each element or attribute adds to its row, on top of its text, so that empty
   * elements count towards {@code limits.record_size} too.
   */
  private static final int ELEMENT_SIZE = 48;

  /**
   * Identifies an attribute or a child among the others of the same element.
   *
   * @param key the name without its prefix, and with a leading underscore for an attribute
   * @param namespace empty for an attribute without a prefix, and for a child that is in its
   *     parent's namespace. As a result, the names stay the same when a producer changes the
   *     namespace of the whole document.
   */
  record Name(String key, String namespace) implements Serializable {}

  /**
   * This element's name with the namespace prefix that the file uses, and with a leading underscore
   * for an attribute.
   */
  private final String prefixedKey;

  /** The attributes, followed by the children. A name that repeats maps to all its values. */
  private Map<Name, List<XmlElement>> parts = Map.of();

  private boolean hasNamespaces;

  /** The runs of text between children. */
  private final List<String> texts = new ArrayList<>(1);

  private XmlElement(String prefixedKey) {
    this.prefixedKey = prefixedKey;
  }

  static String attributeKey(String attribute) {
    return "_" + BoundedXmlParser.withoutPrefix(attribute);
  }

  static boolean isText(int event) {
    return event == XMLStreamConstants.CHARACTERS
        || event == XMLStreamConstants.CDATA
        || event == XMLStreamConstants.SPACE;
  }

  /**
   * Reads the element that has just started, up to and including its end tag.
   *
   * @param enclosing the namespaces that are declared outside the element
   */
  static XmlElement read(BoundedXmlParser parser, XmlNamespaces enclosing, OpenFile file)
      throws XMLStreamException {
    return new RowReader(parser, file).element(enclosing.within(parser.reader()), 0);
  }

  /**
   * Calls {@code action} with the name and the text of each attribute and child of this row. Text
   * directly inside the row element is passed under the name {@code tag}.
   */
  void forEachValue(String tag, BiConsumer<Name, @Nullable String> action) {
    parts.forEach((name, values) -> action.accept(name, asText(values)));
    List<XmlElement> own = ownText();
    if (!own.isEmpty()) {
      action.accept(new Name(unusedKey(tag), ""), asText(own));
    }
  }

  /**
   * Returns the text of a single element that has no attributes or children, or null if that
   * element is empty. Repeated elements, and elements that have attributes or children, are
   * returned as JSON text.
   */
  static @Nullable String asText(List<XmlElement> values) {
    return values.size() == 1 && values.get(0).isPlain()
        ? values.get(0).text()
        : JSON.std.asString(tree(values));
  }

  /** Returns the keys under which {@link #forEachValue} passes this row's values. */
  List<String> keys(String tag) {
    List<String> keys = new ArrayList<>();
    parts.keySet().forEach(name -> keys.add(name.key()));
    if (!ownText().isEmpty()) {
      keys.add(unusedKey(tag));
    }
    return keys;
  }

  boolean isEmpty() {
    return isPlain() && StringUtils.isBlank(text());
  }

  /** Returns whether this element has neither attributes nor children. */
  boolean isPlain() {
    return parts.isEmpty();
  }

  /** Returns the text of an element that has no attributes or children, or null if it has none. */
  @Nullable String text() {
    return texts.isEmpty() ? null : texts.get(0);
  }

  /**
   * Returns the attributes and children by key, with this element's own text added under {@code
   * key}. Names that differ only in their namespace keep their prefixes.
   */
  Map<String, List<XmlElement>> partsWithOwnText(String key) {
    Set<String> shared = sharedKeys();
    Map<String, List<XmlElement>> all = new LinkedHashMap<>();
    parts.forEach(
        (name, values) ->
            all.merge(
                shared.contains(name.key()) ? values.get(0).prefixedKey : name.key(),
                values,
                (first, second) -> Stream.concat(first.stream(), second.stream()).toList()));
    List<XmlElement> own = ownText();
    if (!own.isEmpty()) {
      all.put(unusedKey(key), own);
    }
    return all;
  }

  /**
   * Returns the keys of this element's attributes and children that occur in more than one
   * namespace.
   */
  Set<String> sharedKeys() {
    if (!hasNamespaces) {
      return Set.of();
    }
    Set<String> seen = new HashSet<>();
    return parts.keySet().stream().map(Name::key).filter(key -> !seen.add(key)).collect(toSet());
  }

  private List<XmlElement> ownText() {
    return texts.stream().filter(text -> !text.isBlank()).map(text -> plain("", text)).toList();
  }

  /**
   * Returns the key, with {@code _text} appended as often as needed to make it differ from the keys
   * of the attributes and children.
   */
  private String unusedKey(String key) {
    boolean taken = parts.keySet().stream().anyMatch(name -> name.key().equals(key));
    return taken ? unusedKey(key + "_text") : key;
  }

  private static @Nullable Object tree(List<XmlElement> values) {
    List<@Nullable Object> trees = new ArrayList<>();
    values.forEach(value -> trees.add(value.tree()));
    return trees.size() == 1 ? trees.get(0) : trees;
  }

  /** Returns this element as strings, lists and maps, ready to be written as JSON. */
  private @Nullable Object tree() {
    if (isPlain()) {
      return text();
    }
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    partsWithOwnText(TEXT_KEY).forEach((name, values) -> object.put(name, tree(values)));
    return object;
  }

  static XmlElement plain(String prefixedKey, String text) {
    XmlElement element = new XmlElement(prefixedKey);
    element.texts.add(text);
    return element;
  }

  private void add(Name name, XmlElement part) {
    parts = parts.isEmpty() ? new LinkedHashMap<>() : parts; // Most elements have no parts.
    hasNamespaces |= !name.namespace().isEmpty();
    parts.computeIfAbsent(name, unused -> new ArrayList<>(1)).add(part);
  }

  /** Reads one row element, and enforces the limits on its size and nesting. */
  private static final class RowReader {
    private final BoundedXmlParser parser;
    private final XMLStreamReader xml;
    private final OpenFile file;
    private final ReadSettings.Limits limits;
    private final long line;
    private long size;

    RowReader(BoundedXmlParser parser, OpenFile file) {
      this.parser = parser;
      this.xml = parser.reader();
      this.file = file;
      this.limits = file.settings().limits();
      this.line = xml.getLocation().getLineNumber();
    }

    XmlElement element(XmlNamespaces namespaces, int depth) throws XMLStreamException {
      if (depth > limits.nesting()) {
        throw BadFileException.tooDeep(line, limits);
      }
      XmlElement element = new XmlElement(xml.getLocalName());
      String namespace = namespaces.ofElement(xml.getLocalName());
      count(ELEMENT_SIZE + xml.getLocalName().length());
      readAttributes(element, namespaces);
      StringBuilder text = new StringBuilder();
      boolean hasChild = false;
      while (true) {
        int event = parser.next();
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
              file.note(
                  "<%s> mixes text with elements; both are kept, but not their order"
                      .formatted(xml.getLocalName()));
            }
            return element;
          }
          hasChild = true;
          XmlNamespaces inner = namespaces.within(xml);
          element.add(childName(inner, namespace), element(inner, depth + 1));
        }
      }
    }

    private Name childName(XmlNamespaces namespaces, String ofParent) {
      String own = namespaces.ofElement(xml.getLocalName());
      // An empty string stands for the parent's namespace, so the braces are needed to distinguish
      // a child that has no namespace at all.
      return new Name(
          BoundedXmlParser.withoutPrefix(xml.getLocalName()),
          own.equals(ofParent) ? "" : "{" + own + "}");
    }

    private void readAttributes(XmlElement element, XmlNamespaces namespaces) {
      for (int i = 0; i < xml.getAttributeCount(); i++) {
        String name = xml.getAttributeLocalName(i);
        if (BoundedXmlParser.isData(name)) {
          count(ELEMENT_SIZE + xml.getAttributeValue(i).length());
          element.add(
              new Name(attributeKey(name), namespaces.ofAttribute(name)),
              plain("_" + name, xml.getAttributeValue(i)));
        }
      }
    }

    private void count(int characters) {
      size += characters;
      if (size > limits.recordSize()) {
        throw BadFileException.recordTooLarge(line, limits);
      }
    }
  }
}
