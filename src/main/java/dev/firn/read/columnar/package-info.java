/** Passes firn's column vectors to Spark as columnar batches, and copies Spark's rows into them. */
@NullMarked
package dev.firn.read.columnar;

import org.jspecify.annotations.NullMarked;
