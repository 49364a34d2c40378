package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

/** A cluster and its share of the replicas. */
public record TargetCluster(
        @JsonPropertyDescription("The cluster.") @Required String name,

        @JsonPropertyDescription("Its share of the replicas.")
        int replicas) {}
