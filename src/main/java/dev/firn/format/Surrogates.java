package dev.firn.format;

import dev.firn.schema.Fault;
import org.jspecify.annotations.Nullable;

/** An escape can spell half of a surrogate pair, which UTF-8 would store as a question mark. */
final class Surrogates {
  private Surrogates() {}

  static String requirePaired(String text, @Nullable Long line) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new BadFile(
            new Fault(
                line,
                null,
                "A string has half of a character (a lone \\u%04x), which cannot be stored. %s"
                    .formatted((int) text.charAt(i - 1), BadFile.MEND)));
      }
    }
    return text;
  }
}
