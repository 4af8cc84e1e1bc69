/** The forms in which the cursor table remembers the settings that files were read under. */
@NullMarked
package dev.firn.cursor.settings;

import org.jspecify.annotations.NullMarked;
