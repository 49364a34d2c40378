/** Runs scripts in supervised child processes, where a crash or a runaway costs one call. */
@NullMarked
package dev.flotilla.interpreter.lua;

import org.jspecify.annotations.NullMarked;
