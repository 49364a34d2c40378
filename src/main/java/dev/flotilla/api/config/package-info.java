/** How users teach the interpreter a kind. */
@NullMarked
package dev.flotilla.api.config;

import org.jspecify.annotations.NullMarked;
