/** Actuator endpoints and metrics. */
@NullMarked
package dev.flotilla.admin.actuator;

import org.jspecify.annotations.NullMarked;
