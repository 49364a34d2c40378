/** What the control plane writes: bindings and Works. */
@NullMarked
package dev.flotilla.api.work;

import org.jspecify.annotations.NullMarked;
