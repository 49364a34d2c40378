/** Counts deletions against the deletion budgets, and holds the Works of those that are too many. */
@NullMarked
package dev.flotilla.brake;

import org.jspecify.annotations.NullMarked;
