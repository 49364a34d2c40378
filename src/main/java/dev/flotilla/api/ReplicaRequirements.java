package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one replica needs of a cluster. */
public record ReplicaRequirements(
        @Nullable NodeClaim nodeClaim,
        Map<String, Quantity> resourceRequest,
        String namespace,
        String priorityClassName) {
    public record NodeClaim(
            @Nullable NodeSelector hardNodeAffinity, Map<String, String> nodeSelector, List<Toleration> tolerations) {}

    public record NodeSelector(
            @JsonInclude(JsonInclude.Include.ALWAYS) List<NodeSelectorTerm> nodeSelectorTerms) {}

    public record NodeSelectorTerm(List<Requirement> matchExpressions, List<Requirement> matchFields) {}
}
