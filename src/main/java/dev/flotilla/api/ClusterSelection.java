package dev.flotilla.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields by which clusters are chosen, wherever they appear. All that are given must hold. */
public interface ClusterSelection {
    @Nullable
    LabelSelector labelSelector();

    @Nullable
    FieldSelector fieldSelector();

    List<String> clusterNames();

    List<String> exclude();

    record FieldSelector(List<Requirement> matchExpressions) {}
}
