/** Creates and evolves tables, and writes their rows through the gate. */
@NullMarked
package dev.firn.write;

import org.jspecify.annotations.NullMarked;
