package dev.flotilla.migrate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The resource models that Karmada gives every Cluster that names none. */
final class DefaultModels {
    /** Where each grade starts. */
    private static final Map<String, List<String>> MINIMUMS = Map.of(
            "cpu", List.of("0", "1", "2", "4", "8", "16", "32", "64", "128"),
            "memory", List.of("0", "4Gi", "16Gi", "32Gi", "64Gi", "128Gi", "256Gi", "512Gi", "1Ti"));

    private DefaultModels() {}

    static boolean areOn(Cluster cluster) {
        return cluster.spec().resourceModels().stream()
                .flatMap(model -> model.ranges().stream())
                .collect(Collectors.groupingBy(
                        ClusterSpec.Range::name,
                        Collectors.mapping(range -> String.valueOf(range.min()), Collectors.toList())))
                .equals(MINIMUMS);
    }
}
