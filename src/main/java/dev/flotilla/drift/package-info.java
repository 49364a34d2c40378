/** Decides in which fields a copy has drifted from its manifest, and which of those are put back. */
@NullMarked
package dev.flotilla.drift;

import org.jspecify.annotations.NullMarked;
