package dev.flotilla.kube.client;

import java.time.Duration;
import java.util.Optional;

/** Keeps a process that has lost its lease from writing. */
@FunctionalInterface
public interface Fence {
    /** For how long no other process can begin to lead; empty if this one must not write. */
    Optional<Duration> safeFor();
}
