/** Which policy claims a template, what its binding says, and which workloads depend on it. */
@NullMarked
package dev.flotilla.detector;

import org.jspecify.annotations.NullMarked;
