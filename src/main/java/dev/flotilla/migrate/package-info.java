/** Takes a hub over from Karmada: says what would differ, and makes the hub independent of Karmada's servers. */
@NullMarked
package dev.flotilla.migrate;

import org.jspecify.annotations.NullMarked;
