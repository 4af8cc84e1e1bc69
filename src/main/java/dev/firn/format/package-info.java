/** Bytes to records: compression, encodings, CSV, JSON, XML and Parquet. */
@NullMarked
package dev.firn.format;

import org.jspecify.annotations.NullMarked;
