/**
 * Parses files with Spark's own data sources, for {@code reader: spark}. {@link
 * dev.firn.read.spark.SparkFiles} plans a DataFrame for each file on the driver. A task then treats
 * that DataFrame's rows as it treats the records of a Parquet file.
 */
@NullMarked
package dev.firn.read.spark;

import org.jspecify.annotations.NullMarked;
