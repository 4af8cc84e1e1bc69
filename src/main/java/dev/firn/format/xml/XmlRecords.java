package dev.firn.format.xml;

import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * Streams the row elements of an XML file, which may have several concatenated documents, into a
 * {@link RecordBuilder}.
 *
 * <p>If the row element was inferred and not set by {@code xml.row_tag}, this class also checks the
 * elements outside the rows. It adds a note about data that is left out, and holds the file if
 * other elements could be the rows too.
 */
final class XmlRecords implements Format.Records {
  private final OpenFile file;
  private final ReadSettings.Limits limits;
  private final XmlRowTag rowTag;
  private final RecordBuilder builder;
  private final BoundedXmlParser parser;
  private final XMLStreamReader xml;
  private final XmlColumns untyped;
  private final @Nullable XmlCarry carry;
  private @Nullable XsdRows typed;

  /** The names of the open elements that enclose the parser's position, from the root down. */
  private final List<String> open = new ArrayList<>();

  /** The namespaces in scope inside each open element, innermost first. */
  private final Deque<XmlNamespaces> namespaces = new ArrayDeque<>(List.of(XmlNamespaces.NONE));

  /** The paths of the elements that have been left out of the current document. */
  private final Set<String> skippedPaths = new HashSet<>();

  /**
   * The name of the first element that has content but is not a row, or null. A file that has such
   * an element and no rows is held, instead of being recorded as empty.
   */
  private @Nullable String firstNonRowElement;

  private String root = "";

  XmlRecords(OpenFile file, XmlRowTag rowTag, RecordBuilder builder) throws IOException {
    this.file = file;
    this.limits = file.settings().limits();
    this.rowTag = rowTag;
    this.builder = builder;
    this.untyped = new XmlColumns(builder);
    try {
      this.carry =
          file.settings().xml().carry().isEmpty() ? null : new XmlCarry(file, rowTag, builder);
      this.parser = new BoundedXmlParser(carry == null ? file.text() : carry.text(), limits);
      this.xml = parser.reader();
    } catch (XMLStreamException e) {
      throw BoundedXmlParser.explain(e, 1, limits);
    }
  }

  @Override
  public boolean next() {
    try {
      while (xml.hasNext()) {
        int event = parser.next();
        if (event == XMLStreamConstants.START_ELEMENT
            && enter(BoundedXmlParser.withoutPrefix(xml.getLocalName()))) {
          return true;
        }
        if (event == XMLStreamConstants.END_ELEMENT) {
          leave();
        }
        if (firstNonRowElement == null && XmlElement.isText(event) && !xml.isWhiteSpace()) {
          firstNonRowElement = root;
        }
      }
    } catch (XMLStreamException e) {
      throw BoundedXmlParser.explain(e, line(), limits);
    }
    if (carry != null) {
      carry.fields().requireKnownFields();
    }
    if (builder.records() == 0 && !hasOnlyParents() && firstNonRowElement != null) {
      throw BadFileException.of(
          "No element is named <%s>, though the file has others, such as <%s>. Correct xml.row_tag."
              .formatted(String.join("/", rowTag.path()), firstNonRowElement));
    }
    return false;
  }

  private boolean hasOnlyParents() {
    return carry != null
        && carry
            .fields()
            .acceptWithoutRows("an element <%s> (xml.row_tag)".formatted(rowTag.setting()));
  }

  /**
   * Handles a start tag. If the element is a row, reads the whole element into a record and returns
   * true. An empty root element does not count as a row.
   */
  private boolean enter(String name) throws XMLStreamException {
    open.add(name);
    if (!rowTag.matches(open)) {
      enterNonRow(name);
      return false;
    }
    open.remove(open.size() - 1);
    long line = line();
    XmlElement row = XmlElement.read(parser, namespaces.getFirst(), file);
    if (open.isEmpty() && row.isEmpty()) {
      return false;
    }
    if (!file.settings().xml().schema().isEmpty()) {
      typed = typed != null ? typed : new XsdRows(name, file, builder);
      typed.put(row, line);
    } else {
      untyped.put(row, name, line);
    }
    if (carry != null) {
      carry.put(row.keys(name), typed);
    }
    return true;
  }

  /** Steps into an element that is not a row, though it may contain rows. */
  private void enterNonRow(String name) {
    namespaces.push(namespaces.getFirst().within(xml));
    if (open.size() > limits.nesting()) {
      throw BadFileException.tooDeep(line(), limits);
    }
    if (carry != null) {
      carry.enter(name, open.size());
    }
    if (open.size() == 1) {
      enterRoot(name);
    } else if (firstNonRowElement == null) {
      firstNonRowElement = name;
    }
    if (!rowTag.isConfigured()) {
      noteWhatIsLeftOut(name);
    }
  }

  /**
   * Adds a note about an element or its attributes that will not be loaded, or holds the file if
   * the element could be a row. The row tag was inferred from only the start of the file, so the
   * rest of the file has to be checked against it.
   */
  private void noteWhatIsLeftOut(String name) {
    if (rowTag.leadsToRows(open)) {
      Optional<String> attribute = BoundedXmlParser.dataAttribute(xml);
      if (attribute.isPresent()) {
        requireNotRows(name);
        file.note(
            "read each <%s> as a row and left out the attributes of <%s>, such as %s; set xml.row_tag to choose another row element"
                .formatted(rowTag.name(), name, attribute.get()));
      }
    } else if (rowTag.leadsToRows(open.subList(0, open.size() - 1))) {
      requireNotRows(name);
      file.note(
          "read each <%s> as a row and left out <%s>, which is outside the rows; set xml.row_tag to choose another row element"
              .formatted(rowTag.name(), name));
    } else if (rowTag.isWrapped()) {
      requireNotRows(name); // This element may be a row under a different parent.
    }
  }

  /**
   * Holds the file if an element outside the rows could be a row too, because it has the rows' name
   * or because it repeats. The file is also held if it has more distinct elements outside the rows
   * than {@code limits.columns}.
   */
  private void requireNotRows(String name) {
    String path = String.join("/", open);
    if (open.size() > 1 && name.equals(rowTag.name())) {
      throw XmlRowTag.ambiguous(line(), String.join("/", rowTag.path()), path);
    }
    if (!skippedPaths.add(path) || skippedPaths.size() > limits.columns()) {
      throw XmlRowTag.ambiguous(line(), rowTag.setting(), name);
    }
  }

  private void leave() {
    open.remove(open.size() - 1);
    namespaces.pop();
    if (carry != null) {
      carry.leave();
    }
    if (open.isEmpty()) {
      skippedPaths.clear();
    }
  }

  private void enterRoot(String name) {
    Optional<String> attribute = BoundedXmlParser.dataAttribute(xml);
    // A single root without children is treated as a file with no rows, whatever its attributes.
    // But if a root with data attributes follows another root, or its name differs from the row tag
    // only in case, then the root is probably a row that xml.row_tag fails to select.
    if (attribute.isPresent()
        && firstNonRowElement == null
        && (!root.isEmpty() || name.equalsIgnoreCase(rowTag.name()))) {
      firstNonRowElement = name;
    }
    root = name;
  }

  @Override
  public void close() {
    if (carry != null) {
      carry.close();
    }
  }

  private long line() {
    return xml.getLocation().getLineNumber();
  }
}
