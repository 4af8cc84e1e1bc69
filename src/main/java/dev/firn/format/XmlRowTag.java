package dev.firn.format;

import dev.firn.schema.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Which elements of an XML file are its rows.
 *
 * @param depth 0 for the root, 1 for its children, or {@link #ANY_DEPTH} for a tag the user gave
 */
record XmlRowTag(String name, int depth) {
  private static final int ANY_DEPTH = -1;
  private static final int SAMPLE_SIZE = 1024 * 1024;

  static XmlRowTag given(String name) {
    return new XmlRowTag(XmlEvents.withoutPrefix(name), ANY_DEPTH);
  }

  boolean isGiven() {
    return depth == ANY_DEPTH;
  }

  boolean matches(String element, int elementDepth) {
    return depth == 0
        ? elementDepth == 0
        : name.equals(element) && (isGiven() || elementDepth == depth);
  }

  /** The root's repeated or only child, else the root, judged from the start of the file. */
  static XmlRowTag find(Content content) throws IOException {
    Text.Sample sample = content.text().peek(SAMPLE_SIZE);
    Outline outline = new Outline();
    try {
      outline.read(new XmlEvents(new StringReader(sample.text()), content.settings().limits()));
    } catch (XMLStreamException endOfSample) {
      // A real fault is met again, and reported, when the rows are read.
    }
    XmlRowTag found = outline.rowTag();
    if (found.depth == 0 && !outline.structured.isEmpty()) {
      // A file of the same feed in which that child repeats would get other columns.
      content.note(
          "took the root <%s> for the row, as no child such as <%s> repeats; xml.row_tag chooses"
              .formatted(found.name, outline.structured.first()));
    }
    return found;
  }

  /** The children of the first root that has any. */
  private static final class Outline {
    private final Map<String, Integer> counts = new LinkedHashMap<>();
    private final SortedSet<String> structured = new TreeSet<>();
    private String root = "";
    private boolean rootHasText;

    void read(XmlEvents events) throws XMLStreamException {
      XMLStreamReader xml = events.reader();
      String child = "";
      for (int depth = 0; xml.hasNext(); ) {
        int event = events.next();
        if (event == XMLStreamConstants.START_ELEMENT) {
          String name = XmlEvents.withoutPrefix(xml.getLocalName());
          root = depth == 0 ? name : root;
          if (depth == 1) {
            child = name;
            counts.merge(name, 1, Integer::sum);
          }
          if (depth > 1 || (depth == 1 && xml.getAttributeCount() > 0)) {
            structured.add(child);
          }
          depth++;
        } else if (event == XMLStreamConstants.END_ELEMENT && --depth == 0 && !counts.isEmpty()) {
          return;
        } else if (depth == 1 && XmlElement.isText(event)) {
          rootHasText |= !xml.isWhiteSpace();
        }
      }
    }

    XmlRowTag rowTag() {
      // Beside other children, a repeated plain one is a list inside one record.
      List<String> rows =
          counts.keySet().stream()
              .filter(
                  name ->
                      counts.size() == 1
                          || (counts.getOrDefault(name, 0) > 1 && structured.contains(name)))
              .toList();
      if (rows.size() > 1) {
        throw severalRepeat(1, rows.get(0), rows.get(1));
      }
      return rows.isEmpty() || rootHasText ? new XmlRowTag(root, 0) : new XmlRowTag(rows.get(0), 1);
    }
  }

  static BadFile severalRepeat(long line, String one, String other) {
    return BadFile.needing(
        line,
        "Either <%s> or <%s> could be the rows. Say which, as in xml: {row_tag: %s}."
            .formatted(one, other, one),
        Setting.quoting(List.of("xml", "row_tag"), one),
        Setting.quoting(List.of("xml", "row_tag"), other));
  }
}
