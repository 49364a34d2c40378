/** The actuator, the REST API and the metrics. They translate and decide nothing, and the hub says who may use them. */
@NullMarked
package dev.flotilla.admin;

import org.jspecify.annotations.NullMarked;
