/** One state for each workload, with its causes. Every page, command and gauge that gives a state takes it from here. */
@NullMarked
package dev.flotilla.state;

import org.jspecify.annotations.NullMarked;
