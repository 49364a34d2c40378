/** The kinds that connect Services across clusters. */
@NullMarked
package dev.flotilla.api.networking;

import org.jspecify.annotations.NullMarked;
