package dev.flotilla.feature.failover;

import java.time.Duration;

/**
 * The clocks of eviction.
 *
 * @param gracePeriod how long an eviction waits for a replacement to turn healthy, unless its policy says otherwise
 * @param pace the least time between two evictions by taints
 */
public record FailoverSettings(Duration gracePeriod, Duration pace) {}
