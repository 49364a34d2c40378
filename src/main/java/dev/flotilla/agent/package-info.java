/** The member's side of pull mode. Of the hub it uses its Works, its Cluster and its Lease, and nothing else. */
@NullMarked
package dev.flotilla.agent;

import org.jspecify.annotations.NullMarked;
