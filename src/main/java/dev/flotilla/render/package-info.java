/**
 * Turns a binding into Works: replicas, overrides, marks and pruning. {@link dev.flotilla.render.WorkRenderer} is the
 * pure decision. May touch: {@code api}, {@code matching}, {@code interpreter} and {@code kube}.
 */
@NullMarked
package dev.flotilla.render;

import org.jspecify.annotations.NullMarked;
