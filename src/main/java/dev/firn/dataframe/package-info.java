/** Offers firn's reader to any Spark program, as {@code spark.read.format("firn")}. */
@NullMarked
package dev.firn.dataframe;

import org.jspecify.annotations.NullMarked;
