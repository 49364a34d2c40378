/** A load benchmark for any hub that speaks Karmada's API. It is a client, and knows nothing of the control plane. */
@NullMarked
package dev.flotilla.bench;

import org.jspecify.annotations.NullMarked;
