/** Creates and evolves tables, and appends to them through the gate. */
@NullMarked
package dev.firn.write;

import org.jspecify.annotations.NullMarked;
