/** Puts fields of the records around the rows on each row, for JSON and XML. */
@NullMarked
package dev.firn.format.carry;

import org.jspecify.annotations.NullMarked;
