package dev.firn.format.xml;

import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.spi.RecordColumn;
import dev.firn.format.spi.TableField;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.Header;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Puts the values of XML rows into columns when the job has no XSD, and keeps apart names that
 * differ only in their namespace.
 *
 * <p>A {@link Header} identifies a column of a file, and an XML name has a different header in each
 * namespace. So {@code p:kind} and {@code kind} can get two table columns. The cursor table records
 * which header is loaded into which column, so each name keeps its column in later files.
 */
final class XmlColumns {
  private final RecordBuilder builder;
  private final TargetSchema target;
  private final Map<XmlElement.Name, Header> headers = new HashMap<>();

  /**
   * The first header that this file used for each combination of table column and XML name (without
   * its namespace). The map's keys have the form column/name.
   */
  private final Map<String, Header> firstHeaders = new HashMap<>();

  XmlColumns(RecordBuilder builder) {
    this.builder = builder;
    this.target = builder.target();
  }

  /** Starts a record and fills it with the values of a row element whose name is {@code tag}. */
  void put(XmlElement row, String tag, long line) {
    builder.startRecord(line);
    Set<String> sharedKeys = row.sharedKeys();
    row.forEachValue(
        tag,
        (name, value) -> {
          RecordColumn column = column(name, sharedKeys.contains(name.key()));
          if (value != null) {
            column.element(value);
          }
        });
  }

  private RecordColumn column(XmlElement.Name name, boolean hasNamesakeInRow) {
    Header header = headers.get(name);
    if (header == null || (hasNamesakeInRow && !header.equals(ownHeader(name)))) {
      header = header(name, hasNamesakeInRow);
      // The cache is bounded, because a file can have any number of namespaces that all feed one
      // column.
      if (headers.size() < Short.MAX_VALUE) {
        headers.put(name, header);
      }
    }
    return header.occurrence() == 1 ? builder.forKey(name.key()) : builder.forHeader(header);
  }

  /**
   * Returns the header under which the values of this name are stored.
   *
   * @param hasNamesakeInRow whether the current row also has this name in another namespace
   */
  private Header header(XmlElement.Name name, boolean hasNamesakeInRow) {
    Header own = ownHeader(name);
    Header plain = new Header(own.text(), 1);
    TableField field = TableField.of(own, target);
    // firn 0.1 ignored namespaces. If a table that it loaded has a column for this name without its
    // namespace, and no column for the name with its namespace, the existing column must keep
    // receiving the values.
    if (field.type() == null
        && TableField.of(plain, target).type() != null
        && !target.headerMapping().columns().containsKey(own)) {
      return plain;
    }
    // Names that differ only in their namespace share one column until a single row has both. A
    // second column is then added, and the file is read again so that its earlier rows use both
    // columns too. As an exception, a column that the table does not have yet is never shared
    // between a name that has a namespace and a name that has none.
    boolean needsOwnColumn = field.type() == null && own.equals(plain);
    Header first =
        needsOwnColumn
            ? own
            : firstHeaders.computeIfAbsent(field.column() + "/" + name.key(), unused -> own);
    return hasNamesakeInRow ? own : first;
  }

  /**
   * Returns the header that is unique to this name. The header's occurrence number, which normally
   * tells repeated names apart, here encodes the namespace: it is 1 for no namespace, and is
   * otherwise derived from the namespace's hash code.
   */
  private static Header ownHeader(XmlElement.Name name) {
    String namespace = name.namespace();
    return new Header(
        Header.normalise(name.key(), 0),
        namespace.isEmpty() ? 1 : 2 + Math.floorMod(namespace.hashCode(), 1 << 30));
  }
}
