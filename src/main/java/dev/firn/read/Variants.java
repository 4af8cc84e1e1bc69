package dev.firn.read;

import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;

/** Makes Spark's variant values. By reflection, since the same source is built for Spark 3.5. */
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

  public static boolean areSupported() {
    return !PARSE.isNoop();
  }

  /** Throws if a key comes twice in an object, or the value is larger than Spark allows. */
  public static Object fromJson(String json) {
    Object parsed = PARSE.invoke(null, json, false);
    return Wrapper.NEW.newInstance(VALUE.invoke(parsed), METADATA.invoke(parsed));
  }

  private static final class Wrapper {
    static final DynConstructors.Ctor<Object> NEW =
        DynConstructors.builder()
            .impl("org.apache.spark.unsafe.types.VariantVal", byte[].class, byte[].class)
            .build();
  }
}
