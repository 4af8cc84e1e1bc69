package dev.firn.read.columnar;

import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/**
 * Creates Spark's VARIANT values from JSON text.
 *
 * <p>This class has to use reflection. The same source code is built for Spark 3.5, 4.0 and 4.1,
 * and Spark's variant classes do not exist in 3.5, so a direct reference to them would not compile
 * there.
 */
public final class Variants {
  private static final DynMethods.UnboundMethod PARSE =
      DynMethods.builder("parseJson")
          .impl("org.apache.spark.types.variant.VariantBuilder", String.class, boolean.class)
          .orNoop()
          .build();
  private static final DynMethods.UnboundMethod VALUE = getter("getValue");
  private static final DynMethods.UnboundMethod METADATA = getter("getMetadata");

  private Variants() {}

  private static DynMethods.UnboundMethod getter(String name) {
    return DynMethods.builder(name).impl("org.apache.spark.types.variant.Variant").orNoop().build();
  }

  /** Returns whether the running Spark has the VARIANT type, which was added in Spark 4.0. */
  public static boolean areSupported() {
    return !PARSE.isNoop();
  }

  /**
   * Returns Spark's {@code VariantVal} for a JSON text. Throws if an object has a duplicate key, or
   * if the value is larger than Spark allows. Call this method only if {@link #areSupported} is
   * true.
   */
  public static Object fromJson(String json) {
    Object[] fields = encode(json);
    return LazyLookups.NEW.newInstance(fields[0], fields[1]);
  }

  /**
   * Returns the value and the metadata, as byte arrays, of the variant that {@link #fromJson}
   * returns.
   */
  public static Object[] encode(String json) {
    Object parsed = PARSE.invoke(null, json, false);
    return new Object[] {VALUE.invoke(parsed), METADATA.invoke(parsed)};
  }

  /** Returns the value and the metadata of a variant in one of Spark's rows. */
  static Object[] fieldsOf(SpecializedGetters row, int ordinal) {
    Object variant = LazyLookups.GET.invoke(row, ordinal);
    return new Object[] {
      LazyLookups.VALUE_OF.invoke(variant), LazyLookups.METADATA_OF.invoke(variant)
    };
  }

  /** Delays these lookups until their first use, because they fail on Spark 3.5. */
  private static final class LazyLookups {
    static final String VARIANT = "org.apache.spark.unsafe.types.VariantVal";
    static final DynMethods.UnboundMethod GET =
        DynMethods.builder("getVariant").impl(SpecializedGetters.class, int.class).build();
    static final DynMethods.UnboundMethod VALUE_OF =
        DynMethods.builder("getValue").impl(VARIANT).build();
    static final DynMethods.UnboundMethod METADATA_OF =
        DynMethods.builder("getMetadata").impl(VARIANT).build();

    static final DynConstructors.Ctor<Object> NEW =
        DynConstructors.builder().impl(VARIANT, byte[].class, byte[].class).build();
  }
}
