/**
 * What the hub needs installed: the CRDs, generated from the records of {@code api} during the build, and the admission
 * policies. May touch: {@code api}. Leaves to its caller: talking to the hub.
 */
@NullMarked
package dev.flotilla.crd;

import org.jspecify.annotations.NullMarked;
