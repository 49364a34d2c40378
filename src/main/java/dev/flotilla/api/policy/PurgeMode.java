package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What happens to the copy in a cluster that a workload is evicted from. The last two are older names. */
public enum PurgeMode {
    @JsonProperty("Directly")
    DIRECTLY,
    @JsonProperty("Gracefully")
    GRACEFULLY,
    @JsonProperty("Never")
    NEVER,
    @JsonProperty("Immediately")
    IMMEDIATELY,
    @JsonProperty("Graciously")
    GRACIOUSLY;

    public boolean direct() {
        return this == DIRECTLY || this == IMMEDIATELY;
    }

    public boolean graceful() {
        return this == GRACEFULLY || this == GRACIOUSLY;
    }
}
