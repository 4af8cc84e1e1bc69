/** Column names, the type ladder, parsing values, and what a table must change to take a file. */
@NullMarked
package dev.firn.schema;

import org.jspecify.annotations.NullMarked;
