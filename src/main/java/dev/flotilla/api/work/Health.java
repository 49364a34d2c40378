package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum Health {
    @JsonProperty("Healthy")
    HEALTHY,
    @JsonProperty("Unhealthy")
    UNHEALTHY,
    @JsonProperty("Unknown")
    UNKNOWN
}
