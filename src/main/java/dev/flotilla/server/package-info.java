/** Puts the stages together, and runs them as a Spring Boot application. */
@NullMarked
package dev.flotilla.server;

import org.jspecify.annotations.NullMarked;
