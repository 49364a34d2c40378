/** The commands. They translate between a terminal and the other packages, and decide nothing. */
@NullMarked
package dev.flotilla.cli;

import org.jspecify.annotations.NullMarked;
