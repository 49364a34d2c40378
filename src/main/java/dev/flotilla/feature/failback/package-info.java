/** Returns replicas to a preferred cluster once it has recovered, and undoes a return that fails. */
@NullMarked
package dev.flotilla.feature.failback;

import org.jspecify.annotations.NullMarked;
