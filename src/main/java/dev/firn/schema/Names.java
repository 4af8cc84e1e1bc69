package dev.firn.schema;

import static java.util.stream.Collectors.joining;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The rule that turns a header or a folder into the name of a column or a table. */
public final class Names {
  // Marks count as letters: in Devanagari or Thai they are the vowels.
  private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{M}\\p{Nd}_]+");

  private static final Pattern NOT_IN_OLAKE = Pattern.compile("[^a-z0-9]");

  /** Names that Iceberg and Spark give to their metadata columns. */
  private static final Set<String> RESERVED =
      Set.of(
          "_file",
          "_pos",
          "_deleted",
          "_spec_id",
          "_partition",
          "_metadata",
          "_row_id",
          "_last_updated_sequence_number",
          "_change_type",
          "_change_ordinal",
          "_commit_snapshot_id");

  private Names() {}

  /** The cleaned name, which is empty if the text has no letter, digit or underscore. */
  public static String clean(String text) {
    String lower = Normalizer.normalize(text, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    return SEPARATORS.splitAsStream(lower).filter(word -> !word.isEmpty()).collect(joining("_"));
  }

  public static boolean isReserved(String name) {
    return RESERVED.contains(name) || OwnColumns.contains(name);
  }

  /** OLake's rule: each other character becomes an underscore of its own. */
  public static String inOlake(String text) {
    return NOT_IN_OLAKE.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("_");
  }
}
