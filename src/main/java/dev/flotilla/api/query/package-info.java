/** What the hub asks of a pull member's agent, and its answers. */
@NullMarked
package dev.flotilla.api.query;

import org.jspecify.annotations.NullMarked;
