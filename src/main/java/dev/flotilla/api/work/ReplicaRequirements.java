package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.policy.Toleration;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one replica needs of a cluster. */
public record ReplicaRequirements(
        @JsonPropertyDescription("The nodes that a pod can run on.") @Nullable
        NodeClaim nodeClaim,

        @JsonPropertyDescription("The resources that a pod requests.")
        Map<String, Quantity> resourceRequest,

        @JsonPropertyDescription("The pod's namespace.") String namespace,

        @JsonPropertyDescription("The pod's priority class.")
        String priorityClassName) {
    public record NodeClaim(
            @JsonPropertyDescription("The pod's required node affinity.") @Nullable
            NodeSelector hardNodeAffinity,

            @JsonPropertyDescription("The labels that a node must have.")
            Map<String, String> nodeSelector,

            @JsonPropertyDescription("The node taints that the pod tolerates.")
            List<Toleration> tolerations) {}

    public record NodeSelector(
            @JsonPropertyDescription("A node must match one of these.")
            @Required
            @JsonInclude(JsonInclude.Include.ALWAYS)
            List<NodeSelectorTerm> nodeSelectorTerms) {}

    public record NodeSelectorTerm(
            @JsonPropertyDescription("Conditions on the node's labels.")
            List<Requirement> matchExpressions,

            @JsonPropertyDescription("Conditions on the node's fields.")
            List<Requirement> matchFields) {}
}
