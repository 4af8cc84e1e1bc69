package dev.firn.schema.infer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.names.Header;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.ColumnLimits;
import dev.firn.schema.value.TypeMerging;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ColumnLimitsTest {
  private static final Type INT = Types.IntegerType.get();

  @Test
  void theShortenedFormOfALongNameNeverChanges() {
    assertThat(ColumnNames.shorten("a".repeat(255))).isEqualTo("a".repeat(255));
    assertThat(ColumnNames.shorten("a".repeat(256))).isEqualTo("a".repeat(246) + "_02d7160d");
    assertThat(ColumnLimits.NONE.fitName("a".repeat(256))).hasSize(256);
  }

  @Property(tries = 40, seed = "3")
  void shortenedNamesAreCleanAndDistinct(@ForAll @IntRange(max = 9) int shift) {
    String stem = "x".repeat(shift) + "𠀀é_".repeat(70);
    String name = ColumnNames.shorten(stem + "a");
    assertThat(name).hasSizeLessThanOrEqualTo(255).isEqualTo(ColumnNames.clean(name));
    assertThat(name).isNotEqualTo(ColumnNames.shorten(stem + "b"));
  }

  private static Type struct(String prefix, int fields) {
    Map<String, Type> all = new LinkedHashMap<>();
    IntStream.range(0, fields).forEach(i -> all.put(prefix + i, INT));
    return TypeMerging.struct(all);
  }

  @Test
  void typeLimitsApplyAtAnyDepthAndOnlyToSnowflake() {
    List<Type> allowed =
        List.of(
            Types.DecimalType.of(38, 37),
            TypeMerging.map(Types.DecimalType.of(10, 0), Types.DateType.get()),
            TypeMerging.list(struct("f", 1000)),
            struct("f".repeat(254), 1));
    List<Type> refused =
        List.of(
            TypeMerging.list(Types.DecimalType.of(38, 38)),
            TypeMerging.list(TypeMerging.map(Types.DoubleType.get(), INT)),
            TypeMerging.map(Types.DecimalType.of(10, 1), INT),
            TypeMerging.struct(Map.of("inner", struct("f", 1000))),
            TypeMerging.list(struct("f".repeat(255), 1)));
    assertThat(allowed).allMatch(type -> ColumnLimits.SNOWFLAKE.objectionTo(type).isEmpty());
    assertThat(refused)
        .allMatch(type -> ColumnLimits.SNOWFLAKE.objectionTo(type).isPresent())
        .allMatch(type -> ColumnLimits.AWS.objectionTo(type).isEmpty());
  }

  private static FileFindings fileWith(Type type) {
    ColumnProfile profile = new ColumnProfile();
    profile.declare(type);
    return new FileFindings(
        List.of(
            List.of(
                new ColumnFindings(
                    new Header("c", 1), "c", false, profile, null, null, false, Set.of()))));
  }

  private static CatalogTypeCheck limitsOf(Map<String, Type> table) {
    return new CatalogTypeCheck(
        new TargetSchema(
            TypeMerging.schema(table).columns(), HeaderMapping.NONE, ValueRules.DEFAULT),
        ColumnLimits.SNOWFLAKE);
  }

  @Test
  void aFileIsHeldIfItExceedsALimitOnlyTogetherWithEarlierFiles() {
    CatalogTypeCheck limits = limitsOf(Map.of());
    assertThat(limits.admit(fileWith(struct("a", 600)))).isEmpty();
    assertThat(limits.admit(fileWith(struct("b", 600))).orElseThrow().settings())
        .extracting(SuggestedSetting::yaml)
        .containsExactly("types: {c: \"string\"}");
    assertThat(limits.admit(fileWith(struct("c", 400)))).as("a held file does not count").isEmpty();
  }

  @Test
  void anExistingColumnIsCheckedOnlyIfAFileWouldChangeIt() {
    CatalogTypeCheck limits = limitsOf(Map.of("c", struct("a", 1001)));
    assertThat(limits.admit(fileWith(struct("a", 10)))).isEmpty();
    Optional<HoldReason> held = limits.admit(fileWith(struct("b", 1)));
    assertThat(held.orElseThrow().reason())
        .contains("this column has 1002", "drop_columns: [\"c\"]");
  }
}
