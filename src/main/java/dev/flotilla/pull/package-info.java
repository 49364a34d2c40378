/** The hub's side of pull mode: it follows the agents' Leases, answers them, and makes up for what Karmada's lacks. */
@NullMarked
package dev.flotilla.pull;

import org.jspecify.annotations.NullMarked;
