package dev.flotilla.api.autoscaling;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.LabelSelector;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** The metrics of a {@link FederatedHpa}, shaped like those of Kubernetes' autoscaling/v2. */
public final class HpaMetrics {
    private HpaMetrics() {}

    public record Wanted(
            @JsonPropertyDescription("Which of the other fields is set.") @Required
            String type,

            @JsonPropertyDescription("A metric of one object.") @Nullable
            ObjectTarget object,

            @JsonPropertyDescription("A metric of each pod.") @Nullable
            MetricTarget pods,

            @JsonPropertyDescription("A resource that each pod uses.") @Nullable
            ResourceTarget resource,

            @JsonPropertyDescription("A resource that one container of each pod uses.") @Nullable
            ContainerTarget containerResource,

            @JsonPropertyDescription("A metric from outside Kubernetes.") @Nullable
            MetricTarget external) {}

    public record Observed(
            @JsonPropertyDescription("Which of the other fields is set.") @Required
            String type,

            @JsonPropertyDescription("A metric of one object.") @Nullable
            ObjectReading object,

            @JsonPropertyDescription("A metric of each pod.") @Nullable
            MetricReading pods,

            @JsonPropertyDescription("A resource that each pod uses.") @Nullable
            ResourceReading resource,

            @JsonPropertyDescription("A resource that one container of each pod uses.") @Nullable
            ContainerReading containerResource,

            @JsonPropertyDescription("A metric from outside Kubernetes.") @Nullable
            MetricReading external) {}

    public record Metric(
            @JsonPropertyDescription("The metric's name.") @Required
            String name,

            @JsonPropertyDescription("Narrows it by its labels.") @Nullable
            LabelSelector selector) {}

    public record Target(
            @JsonPropertyDescription("Utilization, Value or AverageValue.") @Required
            String type,

            @JsonPropertyDescription("The total.") @Nullable Quantity value,

            @JsonPropertyDescription("The mean over the pods.") @Nullable
            Quantity averageValue,

            @JsonPropertyDescription("The mean, as a percentage of the pods' requests.") @Nullable
            Integer averageUtilization) {}

    public record Reading(
            @JsonPropertyDescription("The total.") @Nullable Quantity value,

            @JsonPropertyDescription("The mean over the pods.") @Nullable
            Quantity averageValue,

            @JsonPropertyDescription("The mean, as a percentage of the pods' requests.") @Nullable
            Integer averageUtilization) {}

    public record ObjectTarget(
            @JsonPropertyDescription("The object.") @Required
            ScaleTarget describedObject,

            @JsonPropertyDescription("The metric.") @Required
            Metric metric,

            @JsonPropertyDescription("The value to aim for.") @Required
            Target target) {}

    public record MetricTarget(
            @JsonPropertyDescription("The metric.") @Required
            Metric metric,

            @JsonPropertyDescription("The value to aim for.") @Required
            Target target) {}

    public record ResourceTarget(
            @JsonPropertyDescription("The resource.") @Required
            String name,

            @JsonPropertyDescription("The value to aim for.") @Required
            Target target) {}

    public record ContainerTarget(
            @JsonPropertyDescription("The resource.") @Required
            String name,

            @JsonPropertyDescription("The container.") @Required
            String container,

            @JsonPropertyDescription("The value to aim for.") @Required
            Target target) {}

    public record ObjectReading(
            @JsonPropertyDescription("The object.") @Required
            ScaleTarget describedObject,

            @JsonPropertyDescription("The metric.") @Required
            Metric metric,

            @JsonPropertyDescription("Its value.") @Required Reading current) {}

    public record MetricReading(
            @JsonPropertyDescription("The metric.") @Required
            Metric metric,

            @JsonPropertyDescription("Its value.") @Required Reading current) {}

    public record ResourceReading(
            @JsonPropertyDescription("The resource.") @Required
            String name,

            @JsonPropertyDescription("Its value.") @Required Reading current) {}

    public record ContainerReading(
            @JsonPropertyDescription("The resource.") @Required
            String name,

            @JsonPropertyDescription("The container.") @Required
            String container,

            @JsonPropertyDescription("Its value.") @Required Reading current) {}
}
