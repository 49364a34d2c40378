/** Push mode: runs each member's agent in the hub's process. */
@NullMarked
package dev.flotilla.push;

import org.jspecify.annotations.NullMarked;
