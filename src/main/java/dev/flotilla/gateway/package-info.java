/**
 * Serves {@code clusters/proxy}, and passes every other request to the hub as its caller. It keeps nothing, and runs on
 * standbys too. Leaves to its caller: asking the hub about tokens and rights.
 */
@NullMarked
package dev.flotilla.gateway;

import org.jspecify.annotations.NullMarked;
