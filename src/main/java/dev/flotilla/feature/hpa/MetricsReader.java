package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.ScaleTarget;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.api.query.MetricsReport;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.matching.LabelSelectors;
import java.math.BigDecimal;
import java.text.ParseException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads one workload's pods and metrics in one member. The hub does it for a push member, and the agent for its own. */
final class MetricsReader {
    private static final ResourceType POD_METRICS =
            ResourceType.namespaced("metrics.k8s.io/v1beta1", "PodMetrics", "pods");
    private static final String CUSTOM = "custom.metrics.k8s.io/";
    private static final String EXTERNAL = "external.metrics.k8s.io/v1beta1";

    private final ApiServer member;
    private final Cluster cluster;
    private final ObjectId target;
    private final Instant now;

    private MetricsReader(ApiServer member, Cluster cluster, ObjectId target, Instant now) {
        this.member = member;
        this.cluster = cluster;
        this.target = target;
        this.now = now;
    }

    /** Whatever goes wrong is in the answer. */
    static Reading read(ApiServer member, Cluster cluster, MemberQuery.Metrics question, Instant now) {
        try {
            return Reading.of(
                    new MetricsReader(member, cluster, question.target(), now).read(Measure.of(question.wanted())));
        } catch (ApiException | NotReadyException | IllegalArgumentException failure) {
            return Reading.failed(String.valueOf(failure.getMessage()));
        }
    }

    private MetricsReport read(List<Measure> measures) {
        String selector = member.send(Request.of(Request.Verb.GET, typeOf(target), target.key(), null)
                        .on("scale"))
                .at("/status/selector")
                .asString("");
        if (selector.isEmpty()) {
            throw new IllegalArgumentException("the scale of " + target + " has no selector");
        }
        var pods = new ArrayList<ObjectNode>();
        // From the member's cache, which a second's delay in a pod's state is worth.
        member.page(inNamespace(Kinds.POD).with("labelSelector", selector).with("resourceVersion", "0"), pod -> {
            if (PodSamples.isActive(pod)) {
                pods.add(pod);
            }
        });
        SingletonSupplier<JsonNode> usage =
                SingletonSupplier.of(() -> member.send(inNamespace(POD_METRICS).with("labelSelector", selector))
                        .path("items"));
        List<MetricsReport.Sample> samples = measures.stream()
                .map(measure -> sample(measure, pods, selector, usage))
                .toList();
        return new MetricsReport(
                pods.size(), (int) pods.stream().filter(PodSamples::isReady).count(), samples);
    }

    private MetricsReport.Sample sample(
            Measure measure, List<ObjectNode> pods, String selector, Supplier<JsonNode> usage) {
        try {
            return switch (measure.source()) {
                case RESOURCE ->
                    PodSamples.of(measure, pods, pods.isEmpty() ? Map.of() : ofResource(measure, usage.get()), now);
                case PODS -> PodSamples.of(measure, pods, pods.isEmpty() ? Map.of() : ofPods(measure, selector), now);
                case OBJECT -> total(ofObject(measure));
                case EXTERNAL ->
                    total(member.send(inNamespace(
                                            ResourceType.namespaced(EXTERNAL, "ExternalMetricValue", measure.name()))
                                    .with("labelSelector", LabelSelectors.query(measure.selector())))
                            .path("items"));
            };
        } catch (ApiException | IllegalArgumentException | DateTimeException | JacksonException failure) {
            return MetricsReport.Sample.failed(String.valueOf(failure.getMessage()));
        }
    }

    private static Map<String, PodSamples.Value> ofResource(Measure measure, JsonNode items) {
        var values = new HashMap<String, PodSamples.Value>();
        for (JsonNode item : items) {
            PodSamples.total(item.path("containers").valueStream(), "/usage", measure)
                    .ifPresent(amount -> values.put(
                            ObjectId.of(item).name(),
                            new PodSamples.Value(
                                    amount, Instant.parse(item.path("timestamp").asString("")), windowOf(item))));
        }
        return values;
    }

    private static Duration windowOf(JsonNode item) {
        try {
            return io.fabric8.kubernetes.api.model.Duration.parse(
                            item.path("window").asString("0s"))
                    .getDuration();
        } catch (ParseException malformed) {
            throw new IllegalArgumentException("a metric's window is not a duration", malformed);
        }
    }

    private Map<String, PodSamples.Value> ofPods(Measure measure, String selector) {
        var values = new HashMap<String, PodSamples.Value>();
        for (JsonNode item : custom(measure, Kinds.POD.plural(), "*", measure.name(), selector)) {
            values.put(
                    item.at("/describedObject/name").asString(""),
                    new PodSamples.Value(PodSamples.amount(item.path("value")), now, Duration.ZERO));
        }
        return values;
    }

    /** A Namespace's metric is always that of the workload's own. */
    private JsonNode ofObject(Measure measure) {
        ScaleTarget object = Objects.requireNonNull(measure.object());
        ObjectId id = new ObjectId(
                object.apiVersion().isEmpty() ? "v1" : object.apiVersion(),
                object.kind(),
                target.namespace(),
                object.name());
        if (id.gvk().equals(Kinds.NAMESPACE.gvk())) {
            return custom(measure, "metrics", measure.name(), "", "");
        }
        String group = id.gvk().group();
        return custom(
                measure, typeOf(id).plural() + (group.isEmpty() ? "" : "." + group), id.name(), measure.name(), "");
    }

    /** Some adapters serve only the older of the two versions, which are alike in all that is read here. */
    private JsonNode custom(Measure measure, String resource, String name, String metric, String selector) {
        Function<String, JsonNode> at = version -> member.send(Request.of(
                                Request.Verb.GET,
                                ResourceType.namespaced(CUSTOM + version, "MetricValue", resource),
                                new Key(target.namespace(), name),
                                null)
                        .on(metric)
                        .with("labelSelector", selector)
                        .with("metricLabelSelector", LabelSelectors.query(measure.selector())))
                .path("items");
        try {
            return at.apply("v1beta2");
        } catch (ApiException failure) {
            if (!failure.notFound()) {
                throw failure;
            }
            return at.apply("v1beta1");
        }
    }

    private static MetricsReport.Sample total(JsonNode items) {
        return items.valueStream()
                .map(item -> PodSamples.amount(item.path("value")))
                .reduce(BigDecimal::add)
                .map(sum -> MetricsReport.Sample.of(Quantities.of(sum, false)))
                .orElseGet(() -> MetricsReport.Sample.failed("the metrics API has no value of it"));
    }

    private ResourceType typeOf(ObjectId object) {
        return cluster.typeOf(object)
                .orElseThrow(() -> new IllegalArgumentException("it does not serve " + object.gvk()));
    }

    private Request inNamespace(ResourceType type) {
        return Request.of(Request.Verb.GET, type, new Key(target.namespace(), ""), null);
    }
}
