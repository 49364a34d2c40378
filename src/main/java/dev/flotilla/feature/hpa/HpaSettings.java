package dev.flotilla.feature.hpa;

import java.time.Duration;

/** {@code period} is the time between two readings of an autoscaler's metrics. */
public record HpaSettings(Duration period) {}
