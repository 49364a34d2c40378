package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.autoscaling.HpaMetrics;
import dev.flotilla.api.autoscaling.ScaleTarget;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.matching.LabelSelectors;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One metric of a FederatedHPA, whatever its source.
 *
 * @param name the resource's, or the metric's
 * @param container empty for the whole pod
 */
record Measure(
        Source source,
        String name,
        String container,
        @Nullable LabelSelector selector,
        @Nullable ScaleTarget object,
        Goal goal,
        BigDecimal target) {
    private static final int DEFAULT_CPU_PERCENT = 80;
    private static final int MOST_METRICS = 32;

    /** Anything else would change the path that it is read at. */
    private static final Pattern PATH_SEGMENT = Pattern.compile("(?!\\.\\.?$)[^/%]+");

    enum Source {
        RESOURCE,
        PODS,
        OBJECT,
        EXTERNAL
    }

    enum Goal {
        UTILIZATION,
        AVERAGE_VALUE,
        VALUE
    }

    /** What a FederatedHPA scales by: CPU, if it names nothing. */
    static List<HpaMetrics.Wanted> wantedBy(FederatedHpa.Spec spec) {
        var cpu = new HpaMetrics.ResourceTarget(
                "cpu", new HpaMetrics.Target("Utilization", null, null, DEFAULT_CPU_PERCENT));
        return spec.metrics().isEmpty()
                ? List.of(new HpaMetrics.Wanted("Resource", null, null, cpu, null, null))
                : spec.metrics();
    }

    /** Throws {@link IllegalArgumentException} naming the field that is wrong. */
    static List<Measure> of(List<HpaMetrics.Wanted> metrics) {
        require(metrics.size() <= MOST_METRICS, "spec.metrics: at most " + MOST_METRICS + " are allowed");
        var measures = new ArrayList<Measure>();
        for (HpaMetrics.Wanted wanted : metrics) {
            try {
                measures.add(of(wanted));
            } catch (IllegalArgumentException invalid) {
                throw new IllegalArgumentException(
                        "spec.metrics[" + measures.size() + "]: " + invalid.getMessage(), invalid);
            }
        }
        return measures;
    }

    /** Whether each pod has a value of its own. */
    boolean ofPods() {
        return source == Source.RESOURCE || source == Source.PODS;
    }

    /** The entry in {@code status.currentMetrics}. */
    HpaMetrics.Observed observed(HpaMetrics.Reading current) {
        var metric = new HpaMetrics.Metric(name, selector);
        return switch (source) {
            case RESOURCE ->
                container.isEmpty()
                        ? new HpaMetrics.Observed(
                                "Resource", null, null, new HpaMetrics.ResourceReading(name, current), null, null)
                        : new HpaMetrics.Observed(
                                "ContainerResource",
                                null,
                                null,
                                null,
                                new HpaMetrics.ContainerReading(name, container, current),
                                null);
            case PODS ->
                new HpaMetrics.Observed("Pods", null, new HpaMetrics.MetricReading(metric, current), null, null, null);
            case OBJECT ->
                new HpaMetrics.Observed(
                        "Object",
                        new HpaMetrics.ObjectReading(Objects.requireNonNull(object), metric, current),
                        null,
                        null,
                        null,
                        null);
            case EXTERNAL ->
                new HpaMetrics.Observed(
                        "External", null, null, null, null, new HpaMetrics.MetricReading(metric, current));
        };
    }

    private static Measure of(HpaMetrics.Wanted wanted) {
        return switch (wanted.type()) {
            case "Resource" -> {
                HpaMetrics.ResourceTarget resource = given(wanted.resource(), "resource");
                yield of(Source.RESOURCE, new HpaMetrics.Metric(resource.name(), null), "", null, resource.target());
            }
            case "ContainerResource" -> {
                HpaMetrics.ContainerTarget resource = given(wanted.containerResource(), "containerResource");
                require(!resource.container().isEmpty(), "containerResource.container is required");
                yield of(
                        Source.RESOURCE,
                        new HpaMetrics.Metric(resource.name(), null),
                        resource.container(),
                        null,
                        resource.target());
            }
            case "Pods" -> of(Source.PODS, given(wanted.pods(), "pods"));
            case "External" -> of(Source.EXTERNAL, given(wanted.external(), "external"));
            case "Object" -> {
                HpaMetrics.ObjectTarget object = given(wanted.object(), "object");
                requireSegment(object.describedObject().name(), "describedObject.name");
                yield of(Source.OBJECT, object.metric(), "", object.describedObject(), object.target());
            }
            default ->
                throw new IllegalArgumentException(
                        "type must be Resource, ContainerResource, Pods, Object or External");
        };
    }

    private static Measure of(Source source, HpaMetrics.MetricTarget wanted) {
        return of(source, wanted.metric(), "", null, wanted.target());
    }

    private static Measure of(
            Source source,
            HpaMetrics.Metric metric,
            String container,
            @Nullable ScaleTarget object,
            HpaMetrics.Target target) {
        requireSegment(metric.name(), "the metric's name");
        LabelSelectors.query(metric.selector());
        boolean ofPods = source == Source.RESOURCE || source == Source.PODS;
        Goal goal;
        BigDecimal amount;
        if (target.type().equals("Utilization") && source == Source.RESOURCE) {
            goal = Goal.UTILIZATION;
            amount = BigDecimal.valueOf(given(target.averageUtilization(), "target.averageUtilization"));
        } else if (target.type().equals("Value") && !ofPods) {
            goal = Goal.VALUE;
            amount = Quantities.amount(given(target.value(), "target.value"));
        } else {
            require(
                    target.type().equals("AverageValue"),
                    "target.type cannot be " + target.type() + " for such a metric");
            goal = Goal.AVERAGE_VALUE;
            amount = Quantities.amount(given(target.averageValue(), "target.averageValue"));
        }
        require(amount.signum() > 0, "the target must be above zero");
        return new Measure(source, metric.name(), container, metric.selector(), object, goal, amount);
    }

    static void requireSegment(String name, String field) {
        require(PATH_SEGMENT.matcher(name).matches(), field + " must not be empty, . or .., nor hold / or %");
    }

    private static <T> T given(@Nullable T value, String field) {
        if (value == null) {
            throw new IllegalArgumentException(field + " is required");
        }
        return value;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
