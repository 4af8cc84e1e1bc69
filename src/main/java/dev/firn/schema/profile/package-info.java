/** Summarises the values of a column, at every depth, and chooses the type that holds them all. */
@NullMarked
package dev.firn.schema.profile;

import org.jspecify.annotations.NullMarked;
