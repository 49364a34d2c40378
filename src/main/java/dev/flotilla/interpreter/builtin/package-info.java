/**
 * What Kubernetes' own kinds mean, and the scripts shipped for other projects' kinds. May touch: {@code api} and the
 * types of {@code interpreter}. Reads no clock and calls no server.
 */
@NullMarked
package dev.flotilla.interpreter.builtin;

import org.jspecify.annotations.NullMarked;
