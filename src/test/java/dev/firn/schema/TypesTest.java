package dev.firn.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Reads;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest {

  private static String column(String values) {
    return Stream.of(values.split(";"))
        .map(value -> '"' + value + '"')
        .collect(joining("\n", "v\n", "\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
      true;FALSE                               > boolean
      1;-2;0; 7                                > long
      9223372036854775807;-9223372036854775808 > long
      9223372036854775808                      > decimal(38,0)
      100000000000000000000000000000000000000  > string
      1;.78;-1e-5;2E10                         > double
      0.30000000000000004                      > double
      12.500000000000000000000                 > double
      0.123456789012345678                     > decimal(38,18)
      9007199254740993;0.5                     > decimal(38,1)
      9007199254740993.0                       > decimal(38,1)
      1.5;NaN;-Infinity                        > double
      1;NaN                                    > string
      1e999                                    > string
      1e-999                                   > string
      007                                      > string
      1;+4917012345                            > string
      1.                                       > string
      0x1F;1d;1f                               > string
      ١٢٣                                      > string
      1;true                                   > string
      2026-10-29;2024-02-29                    > date
      2026-02-30                               > string
      0000-00-00                               > string
      2026-10-29;2026-10-29 15:12              > timestamp
      2026-10-29T24:00:00                      > string
      2026-10-29T15:12:59Z;2026-10-29 15:12:59 +0530;2026-10-29 15:12:59-03;2026-10-29 15:12:59 UTC > timestamptz
      2026-10-29T15:12:59Z;2026-10-29 15:12:59 > string
      """)
  void aNewColumnGetsTheNarrowestTypeThatHoldsEveryValue(String values, String type) {
    Reads.file("a.csv", column(values)).assertColumns("v " + type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
      long         > many                 > null_values: {v: ["many"]}
      long         > 007                  > types: {v: "long"}
      long         > 1.5                  > on_schema_change: evolve
      int          > 3000000000           > on_schema_change: evolve
      double       > 9007199254740993     > types: {v: "double"}
      double       > 0.123456789012345678 > types: {v: "double"}
      float        > 16777217             > on_schema_change: evolve
      decimal(4,2) > 1.234                > on_schema_change: evolve
      decimal(4,2) > 100                  > on_schema_change: evolve
      date         > 2026-10-29 01:00:00  > on_schema_change: evolve
      timestamp    > 2026-10-29T01:00:00Z > timezone
      timestamptz  > 2026-10-29 01:00:00  > timezone
      boolean      > 1                    > types
      """)
  void aValueThatWouldChangeHoldsItsFile(String type, String value, String fix) {
    Reads.into(type, "a.csv", column(value), "on_schema_change=hold")
        .assertHeld(2, value, type, fix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
      int          > 007                 > 7
      long         > +5.00               > 5
      double       > 9007199254740993    > 9.007199254740992E15
      decimal(6,2) > 1.5e1               > 15.00
      boolean      > 0                   > false
      date         > 1970-01-02 00:00:00 > 1
      string       > 1.50                > 1.50
      """)
  void aGivenTypeIsObeyed(String type, String value, String stored) {
    Reads.file("a.csv", column(value), "types.V=" + type)
        .assertColumns("v " + type)
        .assertRows(stored);
  }

  @Test
  void onlyAnEmptyFieldIsNull() {
    Reads.file("a.csv", "t,n\nNA,\"\"\n\"\", \n, 5 \n null ,6\n")
        .assertColumns("t string", "n long")
        .assertRows("NA|null", "|null", "null|5", " null |6");
    Reads.file("a.csv", "t,n\nNA,NA\nx,6\n", "null_values.n=[NA]")
        .assertColumns("t string", "n long")
        .assertRows("NA|null", "x|6");
  }

  @Test
  void aColumnWithoutValuesWaitsUnlessItsTypeIsGiven() {
    Reads.file("a.csv", "id,a,b,c\n1,,\"\",\n", "types.c=date")
        .assertColumns("id long", "c date")
        .assertNote("when one comes: a, b");
  }

  @Test
  void withoutInferenceEverythingIsText() {
    Reads.file("a.csv", "a,b,c\n1.50,2,\"\"\n", "infer_types=false", "types.b=int")
        .assertColumns("a string", "b int", "c string")
        .assertRows("1.50|2|");
  }

  @Test
  void aStrayValueIsPointedOut() {
    Reads.file("a.csv", column("1;2;n/a;4"))
        .assertColumns("v string")
        .assertNote("\"n/a\" at line 4 of mem:/a.csv");
  }

  @Test
  void aTimezoneSettlesTimesThatHaveNone() {
    Reads.file("a.csv", column("1970-01-01 01:00:00;1970-01-01T00:00:01Z"), "timezone=Europe/Rome")
        .assertColumns("v timestamptz")
        .assertRows("0", "1000000");
    Reads.into("timestamp", "a.csv", column("1970-01-01T00:00:00Z"), "timezone=Europe/Rome")
        .assertRows("3600000000");
  }

  @Test
  void aTimeInAClockChangeGetsANote() {
    Reads.file("a.csv", column("2026-10-25 02:30:00"), "timezone=Europe/Rome")
        .assertRows(Instant.parse("2026-10-25T00:30:00Z").getEpochSecond() + "000000")
        .assertNote("clock change");
    assertThat(Reads.file("a.csv", column("2026-10-25 03:30:00"), "timezone=Europe/Rome").notes())
        .isEmpty();
  }

  @Test
  void adviceOnNullValuesKeepsThoseOfTheJob() {
    Reads.into("long", "a.csv", column("none"), "null_values=[NA]")
        .assertHeld(2, "null_values: [\"NA\",\"none\"]");
    Reads.into("long", "a.csv", column("none"), "null_values.v=[NA]")
        .assertHeld(2, "null_values: {v: [\"NA\",\"none\"]}");
  }

  @Test
  void digitsBeyondMicrosecondsAreCutWithANote() {
    Reads.file("a.csv", column("1970-01-01T00:00:00.123456789Z"))
        .assertRows("123456")
        .assertNote("cut to microseconds");
  }

  @Provide
  Arbitrary<List<String>> numbers() {
    Arbitrary<BigDecimal> decimals =
        Arbitraries.bigIntegers()
            .between(BigInteger.TEN.pow(24).negate(), BigInteger.TEN.pow(24))
            .flatMap(
                digits ->
                    Arbitraries.integers()
                        .between(-3, 20)
                        .map(scale -> new BigDecimal(digits, scale)));
    return Arbitraries.oneOf(
            decimals.map(BigDecimal::toPlainString),
            decimals.map(BigDecimal::toString),
            Arbitraries.longs().map(String::valueOf))
        .list()
        .ofMinSize(1)
        .ofMaxSize(4);
  }

  @Property(seed = "1", tries = 1000)
  void inferenceNeverChangesANumber(@ForAll("numbers") List<String> numbers) {
    Reads.Result read = Reads.file("a.csv", column(String.join(";", numbers)));
    assertThat(read.fault()).isNull();
    for (int i = 0; i < numbers.size(); i++) {
      BigDecimal written = new BigDecimal(numbers.get(i));
      if (read.rows().get(i).get(0) instanceof Double stored) {
        assertThat(stored).isEqualTo(written.doubleValue());
        assertThat(written.stripTrailingZeros().precision()).isLessThanOrEqualTo(17);
      } else {
        assertThat(new BigDecimal(read.rows().get(i).get(0).toString()))
            .isEqualByComparingTo(written);
      }
    }
  }

  @Property(seed = "3", tries = 5000)
  void numbersAgreeWithJavasParsersToTheLastBit(@ForAll long seed) {
    Random random = new Random(seed);
    String whole = String.valueOf(random.nextLong() >> random.nextInt(Long.SIZE));
    Literal value = new Literal().scan(whole);
    assertThat(value.numeral().whole()).isEqualTo(Long.parseLong(whole));

    String fraction =
        BigDecimal.valueOf(Long.parseLong(whole), 1 + random.nextInt(20)).toPlainString();
    for (String text :
        List.of(fraction, fraction + "e2", fraction.replaceFirst("^0", ""), "-0.0")) {
      boolean isDouble = value.scan(text).kind() == Kind.FRACTION;
      Statistics.label("read as a double")
          .collect(isDouble)
          .coverage(doubles -> doubles.check(true).percentage(share -> share >= 50));
      if (isDouble) {
        assertThat(Double.valueOf(value.numeral().fraction(text)))
            .as(text)
            .isEqualTo(Double.valueOf(text));
      }
    }
  }

  @Property(seed = "2")
  void timestampsAgreeWithJavaTime(@ForAll long seed) {
    Random random = new Random(seed);
    Instant instant =
        Instant.EPOCH.plus(
            random.nextLong(-60_000_000_000_000_000L, 250_000_000_000_000_000L), ChronoUnit.MICROS);
    String text =
        instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 57))).toString();
    assertThat(
            Instant.EPOCH.plus(
                (Long) Reads.file("a.csv", column(text)).rows().get(0).get(0), ChronoUnit.MICROS))
        .isEqualTo(instant);
  }
}
