package dev.firn.schema;

import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.types.Types.NestedField;

/** What files are read against: a table's columns, or none before there is a table. */
public final class Target implements Serializable {
  private final List<NestedField> columns;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Spellings spellings;
  private final ValueRules rules;

  public Target(List<NestedField> columns, Spellings remembered, ValueRules rules) {
    this.columns = List.copyOf(columns);
    this.rules = rules;
    // A table made by hand may spell a column in capitals, or with spaces.
    for (int i = 0; i < columns.size(); i++) {
      positions.putIfAbsent(Names.clean(columns.get(i).name()), i);
    }
    Map<Header, String> documented = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      NestedField column = columns.get(i);
      positions.put(column.name(), i);
      ColumnChange.headerIn(column.doc())
          .ifPresent(header -> documented.put(header, Names.clean(column.name())));
    }
    this.spellings = new Spellings(documented).and(remembered.columns());
  }

  public static Target withoutTable(Spellings remembered, ValueRules rules) {
    return new Target(List.of(), remembered, rules);
  }

  /** Every column of the table, firn's own too. */
  public List<NestedField> columns() {
    return columns;
  }

  public Spellings spellings() {
    return spellings;
  }

  ValueRules rules() {
    return rules;
  }

  /** Where the column with this cleaned name is, or -1. */
  public int position(String name) {
    return positions.getOrDefault(name, -1);
  }

  public Optional<NestedField> column(String name) {
    return Optional.ofNullable(positions.get(name)).map(columns::get);
  }

  /** The cleaned names of the columns that come from files. */
  List<String> dataColumns() {
    return columns.stream()
        .map(column -> Names.clean(column.name()))
        .filter(name -> !OwnColumns.contains(name))
        .toList();
  }
}
