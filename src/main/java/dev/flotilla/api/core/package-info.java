/** What every kind shares: metadata, identities, conditions, selectors and well-known names. */
@NullMarked
package dev.flotilla.api.core;

import org.jspecify.annotations.NullMarked;
