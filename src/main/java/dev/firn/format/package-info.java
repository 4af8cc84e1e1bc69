/** Bytes to records: compression, archives, encodings, the formats, and pieces of large files. */
@NullMarked
package dev.firn.format;

import org.jspecify.annotations.NullMarked;
