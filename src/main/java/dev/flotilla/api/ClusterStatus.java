package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Quantity;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@RecordBuilder
public record ClusterStatus(
        String kubernetesVersion,
        List<ApiEnablement> apiEnablements,
        List<Condition> conditions,
        @Nullable NodeSummary nodeSummary,
        @Nullable ResourceSummary resourceSummary,
        List<String> remedyActions)
        implements ClusterStatusBuilder.With {

    public static final ClusterStatus EMPTY = new ClusterStatus("", List.of(), List.of(), null, null, List.of());
    public static final String READY = "Ready";
    public static final String COMPLETE_API_ENABLEMENTS = "CompleteAPIEnablements";

    public record ApiEnablement(String groupVersion, List<ApiResource> resources) {}

    public record ApiResource(String name, String kind) {}

    public record NodeSummary(int totalNum, int readyNum) {}

    public record ResourceSummary(
            Map<String, Quantity> allocatable,
            Map<String, Quantity> allocating,
            Map<String, Quantity> allocated,
            List<Modeling> allocatableModelings) {}

    public record Modeling(
            @JsonInclude(JsonInclude.Include.ALWAYS) int grade,
            @JsonInclude(JsonInclude.Include.ALWAYS) int count) {}
}
