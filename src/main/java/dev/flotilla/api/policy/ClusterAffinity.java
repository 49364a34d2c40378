package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.LabelSelector;
import java.util.List;
import org.jspecify.annotations.Nullable;

public record ClusterAffinity(
        @JsonPropertyDescription("Keeps the clusters that have these labels.") @Nullable
        LabelSelector labelSelector,

        @JsonPropertyDescription("Keeps the clusters in these providers, regions or zones.") @Nullable
        FieldSelector fieldSelector,

        @JsonPropertyDescription("Keeps the clusters with these names.")
        List<String> clusterNames,

        @JsonPropertyDescription("Leaves out the clusters with these names.")
        List<String> exclude)
        implements ClusterSelection {}
