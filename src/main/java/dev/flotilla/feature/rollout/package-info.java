/**
 * Staged rollouts. {@link dev.flotilla.feature.rollout.Progress} decides which revision each cluster is to have, the
 * controller stores that on the hub, and only then does render follow it.
 */
@NullMarked
package dev.flotilla.feature.rollout;

import org.jspecify.annotations.NullMarked;
