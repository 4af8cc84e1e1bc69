/** The commands, their wiring, what they print, and their exit codes. */
@NullMarked
package dev.firn.cli;

import org.jspecify.annotations.NullMarked;
