/** Puts the steps of a run in order. */
@NullMarked
package dev.firn.sync;

import org.jspecify.annotations.NullMarked;
