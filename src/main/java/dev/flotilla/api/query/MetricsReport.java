package dev.flotilla.api.query;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Objects;

/** One member's metrics of one workload, as the sums that the autoscaling algorithm needs. Its size is not the pods'. */
public record MetricsReport(
        @JsonPropertyDescription("How many pods it has.") int pods,

        @JsonPropertyDescription("How many of them are running and ready.")
        int readyPods,

        @JsonPropertyDescription("One for each metric, in their order.")
        List<Sample> samples) {

    public record Sample(
            @JsonPropertyDescription("Why the metric could not be read.")
            String problem,

            @JsonPropertyDescription("Its value; for a metric of pods, the sum over those that are measured.")
            Quantity value,

            @JsonPropertyDescription("The ready pods that have a value.")
            Group measured,

            @JsonPropertyDescription("The pods that have none.")
            Group missing,

            @JsonPropertyDescription("The pods that are still starting, whose values are left out.")
            Group unready) {

        public Sample {
            value = Objects.requireNonNullElse(value, Quantities.ZERO);
            measured = Objects.requireNonNullElse(measured, Group.NONE);
            missing = Objects.requireNonNullElse(missing, Group.NONE);
            unready = Objects.requireNonNullElse(unready, Group.NONE);
        }

        public static Sample of(Quantity value) {
            return new Sample("", value, Group.NONE, Group.NONE, Group.NONE);
        }

        public static Sample failed(String problem) {
            return new Sample(problem, Quantities.ZERO, Group.NONE, Group.NONE, Group.NONE);
        }
    }

    public record Group(
            @JsonPropertyDescription("How many pods there are.")
            int pods,

            @JsonPropertyDescription("What they request of the resource, together.")
            Quantity requests) {
        public static final Group NONE = new Group(0, Quantities.ZERO);

        public Group {
            requests = Objects.requireNonNullElse(requests, Quantities.ZERO);
        }

        public Group plus(Group other) {
            return new Group(pods + other.pods, Quantities.add(requests, other.requests));
        }
    }
}
