package dev.firn.format;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.exc.WstxEOFException;
import com.ctc.wstx.stax.WstxInputFactory;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Fault;
import java.io.Reader;
import java.io.StringReader;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLResolver;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;

/** Sets up Woodstox so that it fetches nothing, and explains its faults. */
final class XmlEvents {
  private XmlEvents() {}

  static XMLStreamReader open(Reader text, ReadSettings.Limits limits) throws XMLStreamException {
    WstxInputFactory factory = new WstxInputFactory();
    // Prefixes are ignored, so an undeclared one does no harm.
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    factory.setProperty(
        WstxInputProperties.P_INPUT_PARSING_MODE, WstxInputProperties.PARSING_MODE_DOCUMENTS);
    factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, Integer.MAX_VALUE);
    factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTES_PER_ELEMENT, limits.columns());
    factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, limits.recordSize());
    factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, limits.recordSize());
    factory.setProperty(
        WstxInputProperties.P_DTD_RESOLVER,
        (XMLResolver) (publicId, systemId, base, name) -> new StringReader(""));
    factory.setProperty(
        WstxInputProperties.P_ENTITY_RESOLVER,
        (XMLResolver)
            (publicId, systemId, base, name) -> {
              throw new BadFile(
                  Fault.of(
                      "The entity %s lies outside the file, and firn fetches nothing from there. Put its text in the file."
                          .formatted(name)));
            });
    factory.setProperty(WstxInputFactory.P_LAZY_PARSING, false);
    return factory.createXMLStreamReader(text);
  }

  static String withoutPrefix(String name) {
    return name.substring(name.lastIndexOf(':') + 1);
  }

  /** Namespace declarations and schema hints describe the document, not the row. */
  static boolean isData(String attribute) {
    return !attribute.equals("xmlns")
        && !attribute.startsWith("xmlns:")
        && !attribute.endsWith(":nil")
        && !attribute.endsWith(":schemaLocation")
        && !attribute.endsWith(":noNamespaceSchemaLocation");
  }

  /** The first attribute with data of the element that has just started. */
  static Optional<String> dataAttribute(XMLStreamReader xml) {
    return IntStream.range(0, xml.getAttributeCount())
        .mapToObj(xml::getAttributeLocalName)
        .filter(XmlEvents::isData)
        .findFirst();
  }

  static BadFile explain(XMLStreamException e, long lastLine) {
    BadFile.rethrowIfKnown(e);
    long line = e.getLocation() == null ? lastLine : Math.max(1, e.getLocation().getLineNumber());
    if (e instanceof WstxEOFException) {
      return BadFile.at(
          line,
          "The XML ends before its last element is closed, so the file is cut off. Upload it again, or exclude it.");
    }
    String cause =
        StringUtils.stripEnd(String.valueOf(e.getMessage()).lines().findFirst().orElse(""), ". ");
    return BadFile.at(line, "The XML cannot be read: %s. %s".formatted(cause, BadFile.MEND));
  }
}
