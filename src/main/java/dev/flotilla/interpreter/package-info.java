/** What a kind means: its replicas, dependencies, health and status. May touch: {@code api} and {@code kube}. */
@NullMarked
package dev.flotilla.interpreter;

import org.jspecify.annotations.NullMarked;
