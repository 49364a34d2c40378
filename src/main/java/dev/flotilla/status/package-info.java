/** Brings status back: from Works to their binding, and from the binding to its template. */
@NullMarked
package dev.flotilla.status;

import org.jspecify.annotations.NullMarked;
