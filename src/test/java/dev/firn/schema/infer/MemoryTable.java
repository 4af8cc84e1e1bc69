package dev.firn.schema.infer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.ObservedConventions;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import dev.firn.schema.value.TypedToText;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.Reads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.types.Type;

/**
 * An in-memory table for tests. Files are loaded into it one at a time, and its columns are added
 * and widened as they are in a sync.
 */
final class MemoryTable {
  private final Map<String, Type> types = new LinkedHashMap<>();
  private final List<Map<String, Object>> rows = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private ObservedConventions conventions = ObservedConventions.NONE;

  /** Creates a table with these columns, each given as a name and a type, such as "id long". */
  static MemoryTable of(String... columns) {
    MemoryTable table = new MemoryTable();
    for (String column : columns) {
      table.types.put(column.split(" ")[0], TypeNames.parse(column.split(" ", 2)[1]).orElseThrow());
    }
    return table;
  }

  String type(String column) {
    return TypeNames.of(types.get(column));
  }

  /** Returns a column's values as JSON. */
  List<String> json(String column) {
    return rows.stream()
        .map(
            row ->
                row.get(column) == null
                    ? "null"
                    : TypedToText.json(types.get(column), row.get(column)))
        .toList();
  }

  List<Object> values(String column) {
    return rows.stream().map(row -> row.get(column)).toList();
  }

  /** Returns the notes about the file that was loaded last. */
  List<String> notes() {
    return notes;
  }

  /** Loads a file and returns empty, or returns the reason why the file is held. */
  Optional<HoldReason> load(String name, String text, String... settings) {
    return load(name, text, Reads.settings(settings));
  }

  Optional<HoldReason> load(String name, String text, ReadSettings settings) {
    notes.clear();
    if (settings.values().errorPolicy().rescues()) {
      types.put(MetadataColumns.RESCUED, MetadataColumns.type(MetadataColumns.RESCUED));
    }
    for (int pass = 0; pass < 5; pass++) {
      TargetSchema target =
          new TargetSchema(
                  TypeMerging.schema(types).columns(), HeaderMapping.NONE, settings.values())
              .withConventionsAndFrozen(conventions, Map.of());
      List<Map<String, Object>> added = new ArrayList<>();
      FileReport report = read(name, text.getBytes(UTF_8), settings, target, added);
      if (report instanceof FileReport.Bad bad) {
        return Optional.of(bad.holdReason());
      }
      FileReport.Read read = (FileReport.Read) report;
      if (read.findings().firstMismatch().isPresent()) {
        WideningPlan plan = new WideningPlan(target);
        Optional<HoldReason> held = plan.tryAdd(read.findings());
        if (held.isPresent() || !widen(plan.choices(), settings.values())) {
          return held.or(read.findings()::firstMismatch);
        }
        continue;
      }
      SchemaPlanner planner = new SchemaPlanner(target);
      read.findings().parts().forEach(planner::learnHeaders);
      read.findings().parts().forEach(part -> planner.add(part, name));
      for (ColumnChange change : planner.changes()) {
        if (change instanceof ColumnChange.Widen) {
          retype(change.name(), change.type(), settings.values());
        }
        types.put(change.name(), change.type());
      }
      conventions = planner.conventions();
      notes.addAll(planner.notes());
      if (read.complete()) {
        rows.addAll(added);
        notes.addAll(read.notes());
        return Optional.empty();
      }
    }
    throw new AssertionError("The file neither loads nor is held: " + text);
  }

  private static FileReport read(
      String name,
      byte[] bytes,
      ReadSettings settings,
      TargetSchema target,
      List<Map<String, Object>> into) {
    SourceFile file = new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH);
    try (FileRowReader reader = new FileRowReader(new Reads.Bytes(bytes), file, settings, target)) {
      for (Object[] values = reader.next(); values != null; values = reader.next()) {
        Map<String, Object> row = new HashMap<>();
        for (int i = 0; i < values.length; i++) {
          row.put(target.columns().get(i).name(), values[i]);
        }
        into.add(row);
      }
      return reader.report();
    }
  }

  private boolean widen(Map<String, List<Type>> choices, ValueRules rules) {
    return choices.entrySet().stream()
        .allMatch(
            column ->
                column.getValue().stream().anyMatch(to -> retype(column.getKey(), to, rules)));
  }

  private boolean retype(String column, Type to, ValueRules rules) {
    LosslessCast cast = new LosslessCast(column, types.get(column), to, rules);
    try {
      List<Object> converted =
          values(column).stream().map(old -> old == null ? null : cast.apply(old)).toList();
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).put(column, converted.get(i));
      }
      types.put(column, to);
      return true;
    } catch (LosslessCast.LossException lost) {
      return false;
    }
  }
}
