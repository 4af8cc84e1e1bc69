/**
 * Column vectors, in which rows travel from the reader to the writer without an object for each
 * value.
 */
@NullMarked
package dev.firn.vector;

import org.jspecify.annotations.NullMarked;
