package dev.flotilla.member;

import java.time.Duration;

/** How often members are probed, and how long a change of health must last before Ready follows it. */
public record MemberSettings(
        Duration probeInterval,
        Duration failureThreshold,
        Duration successThreshold,
        int workers,
        Duration drainTimeout) {}
