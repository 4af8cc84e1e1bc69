package dev.firn.source;

import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Recognises what lies beside data files and is not data: markers, checksums, documents. */
public final class NotData {
  private static final Set<String> EXTENSIONS =
      words(
          "md rst pdf doc docx odt rtf ppt pptx html htm xsd dtd" // documents
              + " png jpg jpeg gif bmp svg tif tiff webp ico heic" // images
              + " crc md5 sha sha1 sha256 sha512 checksum sig manifest" // checksums and manifests
              + " tmp temp part partial filepart crdownload inprogress _copying_ swp"); // unfinished

  private static final Set<String> NAMES =
      words(
          "_success _failure _done _ready _temporary _metadata _common_metadata _manifest manifest"
              + " manifest.json _manifest.json readme readme.txt license license.txt md5sums sha256sums"
              + " thumbs.db desktop.ini");

  private static final Pattern MARKERS =
      Pattern.compile("(_started_|_committed_|_success\\.|~\\$).*|.*_\\$folder\\$");
  private static final Set<String> FOLDERS =
      words("_temporary _delta_log _spark_metadata __macosx");

  private NotData() {}

  static boolean isFolder(String name) {
    return name.startsWith(".") || FOLDERS.contains(name.toLowerCase(Locale.ROOT));
  }

  /** Judges a path below the source's URL. */
  public static boolean isFile(String path, long size) {
    String[] parts = path.split("/", -1);
    String name = parts[parts.length - 1].toLowerCase(Locale.ROOT);
    int dot = name.lastIndexOf('.');
    return (name.isEmpty() && size == 0)
        || name.startsWith(".")
        || NAMES.contains(name)
        || (dot > 0 && EXTENSIONS.contains(name.substring(dot + 1)))
        || MARKERS.matcher(name).matches()
        || Arrays.stream(parts, 0, parts.length - 1).anyMatch(NotData::isFolder);
  }

  private static Set<String> words(String text) {
    return Set.of(StringUtils.split(text));
  }
}
