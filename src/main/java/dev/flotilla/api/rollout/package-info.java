/** The kinds of staged rollouts, in {@code flotilla.dev}. */
@NullMarked
package dev.flotilla.api.rollout;

import org.jspecify.annotations.NullMarked;
