/** Who may act on a hub: the leader's lease, and the signs of other controllers. */
@NullMarked
package dev.flotilla.kube.election;

import org.jspecify.annotations.NullMarked;
