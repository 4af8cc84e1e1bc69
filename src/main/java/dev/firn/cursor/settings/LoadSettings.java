package dev.firn.cursor.settings;

import static java.util.Objects.requireNonNull;

import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.ObservedConventions;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ErrorPolicy;
import dev.firn.schema.rules.UpsertSettings;
import dev.firn.schema.rules.ValueRules;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * What a batch's files were read under, so that {@code verify --values} can read them in the same
 * way. Names, types and conventions change as a stream grows, so they are kept in full. The other
 * settings are kept only as hashes, because an expression or an option may contain a secret.
 *
 * @param hashes a hash of each of the {@link CanonicalSettings#decidingValues}
 * @param schema the table's schema, with its id
 * @param hiddenTypes the types of the columns that expressions read but the table did not store
 * @param frozen the columns that could not be widened, so that what did not fit them was rescued
 * @param onSchemaChange decides what is rescued, because no column may be changed for it
 * @param history null unless the stream had {@code mode: history}
 */
public record LoadSettings(
    Map<String, String> hashes,
    Schema schema,
    Map<String, Type> hiddenTypes,
    Map<String, Type> types,
    Map<String, String> renames,
    List<String> sourceColumns,
    HeaderMapping headers,
    ObservedConventions conventions,
    List<String> frozen,
    boolean olakeNames,
    boolean inferTypes,
    ErrorPolicy.OnSchemaChange onSchemaChange,
    @Nullable History history) {
  /** The columns by which {@code mode: history} put the versions in order. */
  public record History(List<String> key, List<String> orderBy) {}

  private static final int HASH_LENGTH = 12;

  public static LoadSettings of(ReadSettings settings, Schema schema, TargetSchema target) {
    ValueRules rules = settings.values();
    Map<String, Type> hidden = new HashMap<>();
    target.columns().stream()
        .filter(column -> target.isHidden(column.name()))
        .forEach(column -> hidden.put(column.name(), column.type()));
    return new LoadSettings(
        hashesOf(settings),
        schema,
        hidden,
        rules.types(),
        rules.projection().renames(),
        rules.projection().sourceColumns(),
        target.headerMapping(),
        target.conventions(),
        target.columns().stream()
            .map(column -> ColumnNames.clean(column.name()))
            .filter(name -> rules.errorPolicy().rescues() && target.whyFrozen(name).isPresent())
            .toList(),
        target.rules().olakeNames(),
        rules.inferTypes(),
        rules.errorPolicy().onSchemaChange(),
        Optional.ofNullable(rules.projection().upsert())
            .filter(UpsertSettings::keepsHistory)
            .map(upsert -> new History(upsert.key(), upsert.orderBy()))
            .orElse(null));
  }

  private static Map<String, String> hashesOf(ReadSettings settings) {
    Map<String, String> hashes = new TreeMap<>(CanonicalSettings.decidingValues(settings));
    hashes.replaceAll((key, text) -> DigestUtils.sha256Hex(text).substring(0, HASH_LENGTH));
    return hashes;
  }

  /** Returns the keys of the hashed settings that have other values in {@code now}. */
  public List<String> changedIn(ReadSettings now) {
    Map<String, String> current = hashesOf(now);
    return Stream.concat(hashes.keySet().stream(), current.keySet().stream())
        .filter(key -> !Objects.equals(hashes.get(key), current.get(key)))
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns the stored form, which is the same for equal settings. Parts may only be added to it.
   */
  public String toJson() {
    Map<String, Object> parts = new LinkedHashMap<>();
    parts.put("hashes", new TreeMap<>(hashes));
    parts.put("schema", SchemaParser.toJson(schema));
    parts.put("hidden_types", ColumnsJson.ofTypes(hiddenTypes));
    parts.put("types", ColumnsJson.ofTypes(types));
    parts.put("rename", new TreeMap<>(renames));
    parts.put("source_columns", sourceColumns);
    parts.put("headers", ColumnsJson.ofHeaders(headers.columns()));
    parts.put("spellings", ColumnsJson.ofConventions(conventions));
    parts.put("frozen", frozen);
    parts.put("olake_names", olakeNames);
    parts.put("infer_types", inferTypes);
    parts.put("on_schema_change", onSchemaChange.name());
    if (history != null) {
      parts.put("history_key", history.key());
      parts.put("history_order_by", history.orderBy());
    }
    return JSON.std.asString(parts);
  }

  @SuppressWarnings("unchecked") // The parts have the types that toJson gave them.
  public static LoadSettings parse(String json) {
    Map<String, Object> parts = JSON.std.mapFrom(json);
    Function<String, Object> part = name -> requireNonNull(parts.get(name), name);
    return new LoadSettings(
        (Map<String, String>) part.apply("hashes"),
        SchemaParser.fromJson((String) part.apply("schema")),
        ColumnsJson.parseTypes((String) part.apply("hidden_types")),
        ColumnsJson.parseTypes((String) part.apply("types")),
        Map.copyOf((Map<String, String>) part.apply("rename")),
        (List<String>) part.apply("source_columns"),
        new HeaderMapping(ColumnsJson.parseHeaders((String) part.apply("headers"))),
        ColumnsJson.parseConventions((String) part.apply("spellings")),
        (List<String>) part.apply("frozen"),
        (Boolean) part.apply("olake_names"),
        (Boolean) parts.getOrDefault("infer_types", true),
        ErrorPolicy.OnSchemaChange.valueOf(
            (String) parts.getOrDefault("on_schema_change", "EVOLVE")),
        parts.containsKey("history_key")
            ? new History(
                (List<String>) part.apply("history_key"),
                (List<String>) part.apply("history_order_by"))
            : null);
  }
}
