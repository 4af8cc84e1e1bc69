package dev.firn.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds what a file says about its own encoding. */
final class Encodings {
  private static final Pattern XML_DECLARATION =
      Pattern.compile("\\s*<\\?xml[^>]*?encoding\\s*=\\s*[\"']([\\w.:-]+)[\"']");

  private Encodings() {}

  /**
   * A byte-order mark decides, then the setting, then an XML declaration.
   *
   * @param head the first bytes, one character each
   * @return null if only the bytes can tell
   */
  static @Nullable Charset choose(String head, @Nullable String setting) {
    Charset marked = fromByteOrderMark(head);
    if (marked != null) {
      return marked;
    }
    return setting != null ? Charset.forName(setting) : fromXmlDeclaration(head);
  }

  /**
   * Whether a line feed's byte is always one, and what follows does not depend on what came before.
   */
  static boolean isCuttable(@Nullable Charset charset) {
    return charset == null
        || charset.equals(UTF_8)
        || (charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && Arrays.equals("\n".getBytes(charset), new byte[] {'\n'}));
  }

  private static @Nullable Charset fromByteOrderMark(String head) {
    if (head.startsWith("ï»¿")) {
      return UTF_8;
    }
    if (head.startsWith("ÿþ")) {
      return head.startsWith("\0\0", 2) ? Charset.forName("UTF-32LE") : StandardCharsets.UTF_16LE;
    }
    if (head.startsWith("þÿ")) {
      return StandardCharsets.UTF_16BE;
    }
    return head.startsWith("\0\0þÿ") ? Charset.forName("UTF-32BE") : null;
  }

  private static @Nullable Charset fromXmlDeclaration(String head) {
    Matcher declaration = XML_DECLARATION.matcher(head);
    // Tools write UTF-8 or UTF-16 there whatever they then save, and this was legible as ASCII.
    if (!declaration.lookingAt()
        || declaration.group(1).toLowerCase(Locale.ROOT).startsWith("utf")) {
      return null;
    }
    try {
      return Charset.forName(declaration.group(1));
    } catch (IllegalArgumentException unknown) {
      throw BadFile.at(
          1,
          "The file declares the unknown encoding %s. Set encoding to the right one."
              .formatted(declaration.group(1)));
    }
  }
}
