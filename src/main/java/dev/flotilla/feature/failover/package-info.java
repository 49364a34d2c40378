/** Moving workloads on purpose: taint policies, eviction and rebalancing. */
@NullMarked
package dev.flotilla.feature.failover;

import org.jspecify.annotations.NullMarked;
