/** Checks an object as the hub's admission would. */
@NullMarked
package dev.flotilla.api.validation;

import org.jspecify.annotations.NullMarked;
