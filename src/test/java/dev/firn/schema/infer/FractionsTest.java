package dev.firn.schema.infer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Reads;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FractionsTest {
  private static final String DECIMAL = "fractions=decimal";

  private static String file(String values) {
    return Stream.of(values.split(" ")).map("1;%s\n"::formatted).collect(joining("", "id;v\n", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          19.90 5 | decimal(38,2) | 19.90 5.00
          5 | long | 5
          19.90 then 0.125 | decimal(38,3) | 19.900 0.125
          19.90 then 7 1.5000 | decimal(38,2) | 19.90 7.00 1.50
          5 then 2.50 | decimal(38,2) | 5.00 2.50
          1.5e3 2.5e-3 | decimal(38,4) | 1500.0000 0.0025
          1.234,50 3,5 | decimal(38,2) | 1234.50 3.50
          0.10000000000000001 | decimal(38,17) | 0.10000000000000001
          1.5 NaN | double | 1.5 "NaN"
          1.5 1e300 | double | 1.5 1.0E300
          5 then 1e300 | double | 5.0 1.0E300
          0.1234567890123456789012345678901234567891 | string | "0.1234567890123456789012345678901234567891"
          """)
  void fractionsAreDecimalsWhereOneHoldsThem(String files, String type, String values) {
    MemoryTable table = new MemoryTable();
    for (String text : files.split(" then ", -1)) {
      assertThat(table.load("a.csv", file(text), DECIMAL)).isEmpty();
    }

    assertThat(table.type("v")).isEqualTo(type);
    assertThat(String.join(" ", table.json("v"))).isEqualTo(values);
    // This also compares the shortcuts and the shadows with the rules.
    assertThat(Reads.file("a.csv", file(files.replace(" then", "")), DECIMAL).holdReason())
        .isNull();
  }

  @Test
  void saysWhyAColumnIsADoubleAndNeverRounds() {
    Reads.file("a.csv", file("1.5 NaN"), DECIMAL).assertNote("a double despite fractions: decimal");

    for (String value : new String[] {"NaN", "1e300"}) {
      assertThat(MemoryTable.of("v decimal(38,2)").load("a.csv", file(value), DECIMAL)).isPresent();
    }
  }

  @Test
  void appliesToNestedFields() {
    Reads.file("a.json", "{\"v\":[{\"p\":19.90},{\"p\":5}]}", DECIMAL, "json.nested=struct")
        .assertColumns("v list<struct<p: decimal(38,2)>>");
  }
}
