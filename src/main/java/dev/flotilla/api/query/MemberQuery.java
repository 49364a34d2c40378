package dev.flotilla.api.query;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.autoscaling.HpaMetrics;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A standing question to one pull member's agent, in its execution namespace. The agent may write only the status. */
public record MemberQuery(
        Meta metadata,

        @JsonPropertyDescription("What the hub wants to know.") @Required
        Spec spec,

        @JsonPropertyDescription("The agent's answer.") Status status)
        implements ApiObject {

    public MemberQuery {
        status = Objects.requireNonNullElse(status, Status.NONE);
    }

    public record Spec(
            @JsonPropertyDescription(
                    "The object on the hub that asks. Unless metrics are named, it asks for the endpoints of the Service of its name.")
            @Required
            ObjectId subject,

            @JsonPropertyDescription("The metrics to read.") @Nullable
            Metrics metrics) {}

    public record Metrics(
            @JsonPropertyDescription("The workload whose pods they are of.") @Required
            ObjectId target,

            @JsonPropertyDescription("The metrics, as the FederatedHPA has them.")
            List<HpaMetrics.Wanted> wanted,

            @JsonPropertyDescription("How often to read them, in milliseconds.")
            long periodMillis) {}

    public record Status(
            @JsonPropertyDescription("The generation that this answers.")
            long observedGeneration,

            @JsonPropertyDescription("When the metrics were read, by the agent's clock.") @Nullable
            Instant time,

            @JsonPropertyDescription("Why there is no answer.")
            String problem,

            @JsonPropertyDescription("The metrics.") @Nullable
            MetricsReport metrics,

            @JsonPropertyDescription("The Service's EndpointSlices.")
            List<Slice> slices) {
        static final Status NONE = new Status(0, null, "", null, List.of());
    }

    public String cluster() {
        return Names.clusterOf(metadata.namespace());
    }

    /** Empty until the agent has answered the question as it is now. */
    public Optional<Status> answer() {
        return Optional.of(status).filter(given -> given.observedGeneration() == metadata.generation());
    }
}
