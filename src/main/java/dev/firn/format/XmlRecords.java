package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.schema.Fault;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Goes through XML documents from one row element to the next. */
final class XmlRecords implements Format.Records {
  private final Content content;
  private final ReadSettings.Limits limits;
  private final XmlRowTag rowTag;
  private final Columns columns;
  private final XmlEvents events;
  private final XMLStreamReader xml;
  private @Nullable XsdRows typed;

  /** The children of the current root that are not rows. */
  private final Set<String> besideRows = new HashSet<>();

  private @Nullable String otherContent;
  private String root = "";
  private int depth;

  XmlRecords(Content content, XmlRowTag rowTag, Columns columns) throws IOException {
    this.content = content;
    this.limits = content.settings().limits();
    this.rowTag = rowTag;
    this.columns = columns;
    try {
      this.events = new XmlEvents(content.text(), limits);
      this.xml = events.reader();
    } catch (XMLStreamException e) {
      throw XmlEvents.explain(e, 1, limits);
    }
  }

  @Override
  public boolean next() {
    try {
      while (xml.hasNext()) {
        int event = events.next();
        if (event == XMLStreamConstants.START_ELEMENT
            && enter(XmlEvents.withoutPrefix(xml.getLocalName()))) {
          return true;
        }
        if (event == XMLStreamConstants.END_ELEMENT && --depth == 0) {
          besideRows.clear();
        }
        if (otherContent == null && XmlElement.isText(event) && !xml.isWhiteSpace()) {
          otherContent = root;
        }
      }
    } catch (XMLStreamException e) {
      throw XmlEvents.explain(e, line(), limits);
    }
    if (columns.records() == 0 && otherContent != null) {
      throw new BadFile(
          Fault.of(
              "No element is named <%s>, though the file has others, such as <%s>. Correct xml.row_tag."
                  .formatted(rowTag.name(), otherContent)));
    }
    return false;
  }

  /** Reads the element that has just started if it is a row, and says whether it was. */
  private boolean enter(String name) throws XMLStreamException {
    if (!rowTag.matches(name, depth)) {
      passOver(name);
      return false;
    }
    long line = line();
    XmlElement row = XmlElement.read(events, content);
    if (depth == 0 && row.isEmpty()) {
      return false;
    }
    if (!content.settings().xml().schema().isEmpty()) {
      typed = typed != null ? typed : new XsdRows(name, content, columns);
      typed.put(row, line);
      return true;
    }
    columns.startRecord(line);
    row.asRow(name)
        .forEach(
            (key, value) -> {
              Columns.Column column = columns.forKey(key);
              if (value != null) {
                column.text(value);
              }
            });
    return true;
  }

  private void passOver(String name) {
    if (depth == 0) {
      enterRoot(name);
    } else if (otherContent == null) {
      otherContent = name;
    }
    // The row tag was chosen from the start of the file, and the rest must bear it out.
    if (depth == 1 && !rowTag.isGiven()) {
      if (!besideRows.add(name) || besideRows.size() > limits.columns()) {
        throw XmlRowTag.severalRepeat(line(), rowTag.name(), name);
      }
      content.note(
          "took <%s> for the rows and left out <%s> beside them; xml.row_tag chooses"
              .formatted(rowTag.name(), name));
    }
    if (++depth > limits.nesting()) {
      throw BadFile.tooDeep(line(), limits);
    }
  }

  private void enterRoot(String name) {
    Optional<String> attribute = XmlEvents.dataAttribute(xml);
    // One childless root is an empty export, whatever its attributes. Several are rows by another
    // name.
    if (attribute.isPresent()
        && otherContent == null
        && (!root.isEmpty() || name.equalsIgnoreCase(rowTag.name()))) {
      otherContent = name;
    }
    root = name;
    attribute
        .filter(unused -> !rowTag.isGiven())
        .ifPresent(
            first ->
                content.note(
                    "took <%s> for the rows and left out the attributes of <%s>, such as %s; xml.row_tag chooses"
                        .formatted(rowTag.name(), name, first)));
  }

  private long line() {
    return xml.getLocation().getLineNumber();
  }
}
