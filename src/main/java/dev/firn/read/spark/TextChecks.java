package dev.firn.read.spark;

import static java.io.StreamTokenizer.TT_EOF;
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
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StreamTokenizer;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.lang3.StringUtils;

/** Holds the text files of which Spark would lose or garble a part without any error. */
record TextChecks(FileOpener source, SourceFile file, OpenFile start) {
  /** The data sources that parse text, and that have a mode for malformed records. */
  static final Set<String> FORMATS = Set.of("csv", "json", "xml");

  static final String STRICT_MODE = "FAILFAST";

  /** The codecs that Hadoop has, by the suffix from which it tells each. */
  private static final Map<String, Codec> COMPRESSED =
      Map.of(
          "gz", Codec.GZIP,
          "bz2", Codec.BZIP2,
          "deflate", Codec.DEFLATE,
          "lz4", Codec.LZ4,
          "snappy", Codec.SNAPPY,
          "zst", Codec.ZSTD);

  static boolean isText(String format) {
    return FORMATS.contains(format) || format.equals("text");
  }

  /**
   * Holds a file whose packed bytes Spark would read as if they were text, or with the wrong codec.
   *
   * @param head the file's first bytes, as Latin-1
   * @return whether the file is compressed
   */
  static boolean requireUnpackable(String head, String name) {
    String suffix = StringUtils.substringAfterLast(name, ".").toLowerCase(Locale.ROOT);
    Codec named = COMPRESSED.get(suffix);
    Codec codec = Codec.detect(head, name).orElse(null);
    if (codec != null && named == null) {
      throw BadFileException.of(
          "The file is compressed with %s, and Spark decompresses only files whose names end in .gz, .bz2, .deflate, .lz4, .snappy or .zst. Rename or unpack the file, or use firn's reader."
              .formatted(codec.label()));
    }
    // Hadoop has a block format of its own for these two, which starts with a length.
    boolean lacksBlocks = (codec == Codec.LZ4 || codec == Codec.SNAPPY) && !head.startsWith("\0");
    if (codec != named || lacksBlocks) {
      throw BadFileException.of(
          "The file is not compressed as Hadoop compresses a .%s file, so Spark cannot read it. Rename or unpack the file, or use firn's reader."
              .formatted(suffix));
    }
    if (ZipArchive.startsAsZip(head)
        || TarArchive.startsAsTar(head)
        || OpenFile.extensionOf(name).equals("tar")) {
      throw BadFileException.of(
          "The file is an archive, which Spark does not open. Unpack it, or use firn's reader.");
    }
    return codec != null;
  }

  /**
   * Checks a file that Spark has read to its end. A stream that chooses a lenient mode has accepted
   * the loss of malformed records, but not that of the end of a compressed file.
   *
   * @param sawReplacement whether a value has the character that stands for undecodable bytes
   */
  void requireComplete(long rows, boolean sawReplacement) throws IOException {
    ReadSettings.Spark reader = requireNonNull(start.settings().spark());
    boolean strict =
        FORMATS.contains(reader.format())
            && reader.options().getOrDefault("mode", STRICT_MODE).equalsIgnoreCase(STRICT_MODE);
    boolean countsRecords = strict && !reader.format().equals("csv");
    if (isText(reader.format()) && !countsRecords && codec().isPresent()) {
      // Some of Hadoop's codecs take a file that is cut off for a complete one.
      try (InputStream all = bytes()) {
        all.transferTo(OutputStream.nullOutputStream());
      }
    }
    if (!strict) {
      return;
    }
    String encoding = reader.options().getOrDefault("encoding", reader.options().get("charset"));
    Charset charset = encoding == null ? UTF_8 : Charset.forName(encoding);
    if (sawReplacement) {
      requireDecodable(charset);
    }
    if (reader.format().equals("xml")) {
      requireAllXmlRows(rows, reader.options().getOrDefault("rowTag", "ROW"), charset);
    } else if (reader.format().equals("json") && jsonRecords(reader, charset) > rows) {
      throw BadFileException.of(
          "Spark read only %s of the file, because it reads one value from each line, or one from the whole file if multiLine is true. Correct that option, or use firn's reader."
              .formatted(Words.count(rows, "record")));
    }
  }

  private Optional<Codec> codec() {
    return Codec.detect(start.head(), start.name());
  }

  private InputStream bytes() {
    InputStream stored = source.read(file, 0);
    return codec().map(codec -> codec.open(stored, start.head())).orElse(stored);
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

  /**
   * Counts the outermost objects. A JSON parser would stop at a comma between two of them, or at
   * the first thing that only Spark's options allow.
   */
  private long jsonRecords(ReadSettings.Spark reader, Charset charset) throws IOException {
    boolean arrayIsOneRow = reader.options().containsKey("singleVariantColumn");
    long records = 0;
    try (Reader text = new BufferedReader(new InputStreamReader(bytes(), charset))) {
      StreamTokenizer tokens = new StreamTokenizer(text);
      tokens.resetSyntax();
      tokens.quoteChar('"');
      tokens.quoteChar('\'');
      tokens.slashSlashComments(true);
      tokens.slashStarComments(true);
      int depth = 0;
      for (int token = tokens.nextToken(); token != TT_EOF; token = tokens.nextToken()) {
        if (token == '{' || (token == '[' && arrayIsOneRow)) {
          if (depth++ == 0) {
            records++;
          }
        } else if (token == '}' || (token == ']' && arrayIsOneRow)) {
          depth = Math.max(0, depth - 1);
        }
      }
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
