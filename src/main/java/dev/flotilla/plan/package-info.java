/**
 * Runs the live loop's own decisions on a snapshot, to plan, explain and predict. May touch: the stages' decision
 * functions. Leaves to its caller: reading files or the hub, and the clock.
 */
@NullMarked
package dev.flotilla.plan;

import org.jspecify.annotations.NullMarked;
