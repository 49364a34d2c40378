package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Condition;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@RecordBuilder
public record ClusterStatus(
        @JsonPropertyDescription("The version of the cluster's API server.")
        String kubernetesVersion,

        @JsonPropertyDescription("The APIs that the cluster serves. A template goes only where its kind is served.")
        List<ApiEnablement> apiEnablements,

        @JsonPropertyDescription(
                "Ready says whether the cluster answers; CompleteAPIEnablements, whether discovery was whole.")
        List<Condition> conditions,

        @JsonPropertyDescription("Counts of the cluster's nodes.") @Nullable
        NodeSummary nodeSummary,

        @JsonPropertyDescription("The cluster's capacity and how much of it is taken.") @Nullable
        ResourceSummary resourceSummary,

        @JsonPropertyDescription("What its nodes and quotas have left. Without it, room is judged by the totals.")
        @Nullable
        RoomReport room,

        @JsonPropertyDescription("The actions that Remedy objects call for on this cluster.")
        List<String> remedyActions,

        @JsonPropertyDescription("Is flotilla while Flotilla's agent serves the cluster. Karmada's agent erases it.")
        String agent)
        implements ClusterStatusBuilder.With {

    public static final ClusterStatus EMPTY =
            new ClusterStatus("", List.of(), List.of(), null, null, null, List.of(), "");
    public static final String OWN_AGENT = "flotilla";
    public static final String READY = "Ready";
    public static final String COMPLETE_API_ENABLEMENTS = "CompleteAPIEnablements";

    /** Is there while nothing may be written to the member, until a recovery is accepted. */
    public static final String DELIVERY_HELD = "DeliveryHeld";

    public record ApiEnablement(
            @JsonPropertyDescription("An API version, such as apps/v1.") @Required
            String groupVersion,

            @JsonPropertyDescription("The resources served at that version.")
            List<ApiResource> resources) {}

    public record ApiResource(
            @JsonPropertyDescription("The resource's plural name.") @Required
            String name,

            @JsonPropertyDescription("The resource's kind.") @Required
            String kind) {}

    public record NodeSummary(
            @JsonPropertyDescription("How many nodes there are.")
            int totalNum,

            @JsonPropertyDescription("How many of them are ready.")
            int readyNum) {}

    public record ResourceSummary(
            @JsonPropertyDescription("What the nodes offer to pods.")
            Map<String, Quantity> allocatable,

            @JsonPropertyDescription("What pods that await a node request.")
            Map<String, Quantity> allocating,

            @JsonPropertyDescription("What pods on nodes request.")
            Map<String, Quantity> allocated,

            @JsonPropertyDescription("How many nodes are in each class of spec.resourceModels.")
            List<Modeling> allocatableModelings) {}

    public record Modeling(
            @JsonPropertyDescription("The class.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
            int grade,

            @JsonPropertyDescription("How many nodes are in it.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
            int count) {}
}
