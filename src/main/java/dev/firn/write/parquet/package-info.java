/**
 * Encodes column vectors as Parquet data files, a page at a time, and computes the files' Iceberg
 * metrics.
 */
@NullMarked
package dev.firn.write.parquet;

import org.jspecify.annotations.NullMarked;
