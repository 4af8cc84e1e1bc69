/** Turns a batch of files into a DataFrame and one report per file. */
@NullMarked
package dev.firn.read;

import org.jspecify.annotations.NullMarked;
