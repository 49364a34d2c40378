package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;

public record ClusterNames(
        @JsonPropertyDescription("Names of Cluster objects.")
        List<String> clusterNames) {}
