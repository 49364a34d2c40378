/** The annotations from which both the CRDs and offline validation are made. */
@NullMarked
package dev.flotilla.api.schema;

import org.jspecify.annotations.NullMarked;
