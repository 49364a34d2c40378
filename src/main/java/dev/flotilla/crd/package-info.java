/**
 * What the hub needs installed: the CRDs, generated from the records of {@code api} during the build, the admission
 * policies and the tenants' roles. May touch: {@code api}. Leaves to its caller: talking to the hub.
 */
@NullMarked
package dev.flotilla.crd;

import org.jspecify.annotations.NullMarked;
