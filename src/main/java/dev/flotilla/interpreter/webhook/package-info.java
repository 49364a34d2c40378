/** Asks HTTPS servers what a kind means, in Karmada's ResourceInterpreterContext protocol. */
@NullMarked
package dev.flotilla.interpreter.webhook;

import org.jspecify.annotations.NullMarked;
