/**
 * Chooses member clusters for a binding and divides its replicas among them. {@link dev.flotilla.scheduler.Placer} is
 * the pure decision. May touch: {@code api}, {@code matching} and {@code kube}.
 */
@NullMarked
package dev.flotilla.scheduler;

import org.jspecify.annotations.NullMarked;
