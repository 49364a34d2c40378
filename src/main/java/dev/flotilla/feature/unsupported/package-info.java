/** Karmada's kinds that Flotilla does not act on, and the warning that their objects get. */
@NullMarked
package dev.flotilla.feature.unsupported;

import org.jspecify.annotations.NullMarked;
