/** Lists and opens files, and groups them into streams. */
@NullMarked
package dev.firn.source;

import org.jspecify.annotations.NullMarked;
