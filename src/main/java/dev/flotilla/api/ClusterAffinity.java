package dev.flotilla.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

public record ClusterAffinity(
        @Nullable LabelSelector labelSelector,
        @Nullable FieldSelector fieldSelector,
        List<String> clusterNames,
        List<String> exclude)
        implements ClusterSelection {}
