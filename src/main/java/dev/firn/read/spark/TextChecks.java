package dev.firn.read.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.firn.format.compress.Codec;
import dev.firn.format.compress.TarArchive;
import dev.firn.format.compress.ZipArchive;
import dev.firn.format.io.BadFileException;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.xml.BoundedXmlParser;
import dev.firn.job.ReadSettings;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Holds the text files of which Spark would lose or garble a part without any error. */
record TextChecks(FileOpener source, SourceFile file, OpenFile start) {
  /** The data sources that parse text, and that have a mode for malformed records. */
  static final Set<String> FORMATS = Set.of("csv", "json", "xml");

  static final String STRICT_MODE = "FAILFAST";

  /** The suffixes by which Hadoop knows a codec. */
  private static final Set<String> COMPRESSED =
      Set.of("gz", "bz2", "deflate", "lz4", "snappy", "zst");

  private static final JsonFactory JSON = new JsonFactory();

  private static boolean isText(String format) {
    return FORMATS.contains(format) || format.equals("text");
  }

  /** Holds a file whose packed bytes Spark would read as if they were text. */
  static void requireUnpackable(OpenFile start) {
    if (!isText(requireNonNull(start.settings().spark()).format())) {
      return;
    }
    String suffix = StringUtils.substringAfterLast(start.name(), ".").toLowerCase(Locale.ROOT);
    Optional<Codec> codec = Codec.detect(start.head(), start.name());
    if (codec.isPresent() && !COMPRESSED.contains(suffix)) {
      throw BadFileException.of(
          "The file is compressed with %s, and Spark decompresses only files whose names end in .gz, .bz2, .deflate, .lz4, .snappy or .zst. Rename or unpack the file, or use firn's reader."
              .formatted(codec.get().label()));
    }
    if (ZipArchive.startsAsZip(start.head())
        || TarArchive.startsAsTar(start.head())
        || start.extension().equals("tar")) {
      throw BadFileException.of(
          "The file is an archive, which Spark does not open. Unpack it, or use firn's reader.");
    }
  }

  /**
   * Checks a file that Spark has read to its end. A stream that chooses a lenient mode has accepted
   * such losses.
   *
   * @param sawReplacement whether a value has the character that stands for undecodable bytes
   */
  void requireComplete(long rows, boolean sawReplacement) throws IOException {
    ReadSettings.Spark reader = requireNonNull(start.settings().spark());
    if (!FORMATS.contains(reader.format())
        || !reader.options().getOrDefault("mode", STRICT_MODE).equalsIgnoreCase(STRICT_MODE)) {
      return;
    }
    String encoding = reader.options().getOrDefault("encoding", reader.options().get("charset"));
    Charset charset = encoding == null ? UTF_8 : Charset.forName(encoding);
    if (sawReplacement) {
      requireDecodable(charset);
    }
    if (reader.format().equals("xml")) {
      requireAllXmlRows(rows, reader.options().getOrDefault("rowTag", "ROW"), charset);
    } else if (reader.format().equals("json") && jsonRecords(charset) > rows) {
      throw BadFileException.of(
          "Spark read only %s of the file, because it reads one value from each line, or one from the whole file if multiLine is true. Correct that option, or use firn's reader."
              .formatted(Words.count(rows, "record")));
    }
  }

  private InputStream bytes() {
    InputStream stored = source.read(file, 0);
    return Codec.detect(start.head(), start.name())
        .map(codec -> codec.open(stored, start.head()))
        .orElse(stored);
  }

  private void requireDecodable(Charset charset) throws IOException {
    try (Reader text = new InputStreamReader(bytes(), charset.newDecoder())) {
      text.transferTo(Writer.nullWriter());
    } catch (CharacterCodingException e) {
      throw BadFileException.of(
          "The file is not valid %s, so Spark would replace some of its characters. Set the option encoding, or fix the file."
              .formatted(charset.name()));
    }
  }

  /** Counts the records, as far as they are standard JSON. Spark's options can allow more. */
  private long jsonRecords(Charset charset) throws IOException {
    long records = 0;
    try (Reader text = new InputStreamReader(bytes(), charset);
        JsonParser json = JSON.createParser(ObjectReadContext.empty(), text)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token == JsonToken.START_OBJECT) {
          records++;
          json.skipChildren();
        }
      }
    } catch (JacksonException e) {
      BadFileException.rethrowIfKnown(e);
    }
    return records;
  }

  /** Parses the file, because Spark only searches its text for the row's tags. */
  private void requireAllXmlRows(long rows, String rowTag, Charset charset) throws IOException {
    long tagged = 0;
    long elements = 0;
    int openRows = 0;
    try (Reader text = new InputStreamReader(bytes(), charset)) {
      BoundedXmlParser xml = new BoundedXmlParser(text, start.settings().limits());
      while (xml.reader().hasNext()) {
        int event = xml.next();
        if (event == XMLStreamConstants.START_ELEMENT) {
          elements++;
          if (xml.reader().getLocalName().equals(rowTag) && openRows++ == 0) {
            tagged++;
          }
        } else if (event == XMLStreamConstants.END_ELEMENT
            && xml.reader().getLocalName().equals(rowTag)) {
          openRows--;
        }
      }
    } catch (XMLStreamException e) {
      throw BadFileException.corrupt("XML", e);
    }
    if (rows == 0 && tagged == 0 && elements > 1) {
      throw BadFileException.of(
          "No element is named <%s>, though the file has others. Correct the option rowTag, or exclude the file."
              .formatted(rowTag));
    }
    if (tagged > 0 && tagged != rows) {
      throw BadFileException.of(
          "The file has %s named <%s>, but Spark read %s. Use firn's reader, or exclude the file."
              .formatted(Words.count(tagged, "element"), rowTag, Words.count(rows, "row")));
    }
  }
}
