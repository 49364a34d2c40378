package dev.flotilla.agent;

import java.time.Duration;

/** Which member an agent serves, and for how long the hub is to trust one renewal of its Lease. */
public record AgentSettings(String cluster, Duration leaseDuration) {}
