package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.autoscaling.ScaleTarget;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/** Scales each FederatedHPA's target as {@link Autoscaling} decides, once in each period. */
public final class HpaController implements Controller {
    /** Lets the first readings of several members count together. */
    private static final Duration GATHERING_TIME = Duration.ofMillis(200);

    /** A history is of one autoscaler with one target. */
    private record Memory(String uid, ScaleTarget target, History history) {}

    private final ApiServer hub;
    private final Templates templates;
    private final Bindings bindings;
    private final Readings readings;
    private final Events events;
    private final MeterRegistry meters;
    private final InstantSource clock;
    private final Duration period;
    private final Store<FederatedHpa> autoscalers;
    private final Index<FederatedHpa, String, Key> byTarget;
    private final WorkQueue<Key> queue;
    private final Map<Key, Memory> memories = new ConcurrentHashMap<>();

    public HpaController(
            ApiServer hub,
            InformerRegistry registry,
            Templates templates,
            Bindings bindings,
            Readings readings,
            Events events,
            MeterRegistry meters,
            InstantSource clock,
            Dispatcher dispatcher,
            HpaSettings settings) {
        this.hub = hub;
        this.templates = templates;
        this.bindings = bindings;
        this.readings = readings;
        this.events = events;
        this.meters = meters;
        this.clock = clock;
        this.period = settings.period();
        autoscalers = new Store<>(hub, registry, FederatedHpa.class, Kinds.FEDERATED_HPA);
        byTarget = autoscalers.index(autoscaler -> List.of(targetOf(autoscaler).identity()));
        queue = dispatcher.queue("autoscaler", this::reconcile);
        List.of("up", "down").forEach(this::scalings);
        Gauge.builder(
                        "flotilla.autoscalers.impaired",
                        () -> autoscalers.cached().stream()
                                .filter(HpaController::isImpaired)
                                .count())
                .description("FederatedHPAs that cannot scale, or cannot read every member")
                .register(meters);
    }

    @Override
    public void watch() {
        autoscalers.onChange(change -> {
            if (!change.statusOnly()) {
                queue.add(change.latest().key(), change.lane());
            }
        });
        readings.onNews(key -> queue.addAfter(key, GATHERING_TIME, Lane.STATUS));
    }

    /** Another leader may have scaled since this process last led. */
    @Override
    public void onLeading() {
        memories.clear();
    }

    /** The FederatedHPAs that name a template. */
    public List<FederatedHpa> of(ObjectId template) {
        return autoscalers.peek(byTarget.get(template.identity()));
    }

    private void reconcile(Key key, Run run) {
        FederatedHpa autoscaler = autoscalers
                .find(key)
                .filter(found -> !found.metadata().terminating())
                .orElse(null);
        if (autoscaler == null) {
            memories.remove(key);
            readings.forget(key, run);
            return;
        }
        // A load that has risen is as urgent as a user's change.
        queue.addAfter(key, period, Lane.USER);
        Instant now = clock.instant();
        Autoscaling decision;
        try {
            decision = new Autoscaling(autoscaler, now);
        } catch (IllegalArgumentException invalid) {
            rest(autoscaler, Autoscaling.ACTIVE, "InvalidSpec", String.valueOf(invalid.getMessage()), run);
            return;
        }
        ObjectId named = targetOf(autoscaler);
        Unstructured template = templates.peek(named).orElse(null);
        if (template == null) {
            if (templates.live(named).isPresent()) {
                throw new NotReadyException(named + " is not among the templates so far");
            }
            rest(
                    autoscaler,
                    Autoscaling.ABLE,
                    "FailedGetScale",
                    "the hub has no " + named + " of " + named.apiVersion(),
                    run);
        } else if (of(named).size() > 1) {
            rest(
                    autoscaler,
                    Autoscaling.ACTIVE,
                    "AmbiguousTarget",
                    "several FederatedHPAs name " + named + ", so none scales it",
                    run);
        } else if (template.metadata().label(Labels.RETAIN_REPLICAS).equals("true")) {
            rest(
                    autoscaler,
                    Autoscaling.ACTIVE,
                    "ReplicasRetained",
                    "the members' own autoscalers scale " + named,
                    run);
        } else {
            scale(autoscaler, decision, template, now, run);
        }
    }

    private void scale(FederatedHpa autoscaler, Autoscaling decision, Unstructured template, Instant now, Run run) {
        Request scale = Request.of(
                        Request.Verb.GET, templates.store(template.gvk()).typeOf(template.key()), template.key(), null)
                .on("scale");
        try {
            ObjectNode size = hub.send(scale);
            int current = size.at("/spec/replicas").asInt(0);
            Optional<BindingSpec> placed = bindings.of(template.id()).map(Binding::spec);
            int copies = placed.filter(spec -> !spec.divided())
                    .map(spec -> Math.max(1, spec.clusters().size()))
                    .orElse(1);
            Set<String> holders = placed.<Set<String>>map(BindingSpec::holders).orElse(Set.of());
            SortedMap<String, Reading> read = readings.of(autoscaler, template.id(), holders, run);
            Autoscaling.Outcome outcome = decision.decide(current, copies, read, historyOf(autoscaler, current, now));
            if (outcome.replicas() != current) {
                resize(autoscaler, scale, size, outcome);
            }
            memories.put(
                    autoscaler.key(),
                    new Memory(autoscaler.metadata().uid(), autoscaler.spec().scaleTargetRef(), outcome.history()));
            if (outcome.replicas() == current && read.containsValue(Reading.AWAITED)) {
                // The status would say so for a moment only.
                return;
            }
            Instant scaledAt = outcome.replicas() != current
                    ? now.truncatedTo(ChronoUnit.SECONDS)
                    : statusOf(autoscaler).lastScaleTime();
            report(
                    autoscaler,
                    new FederatedHpa.Status(
                            autoscaler.metadata().generation(),
                            scaledAt,
                            current,
                            outcome.replicas(),
                            outcome.observed(),
                            states(autoscaler, outcome.conditions())),
                    run);
        } catch (ApiException refusal) {
            if (refusal.serverTrouble() || refusal.conflict()) {
                throw refusal;
            }
            rest(
                    autoscaler,
                    Autoscaling.ABLE,
                    "FailedGetScale",
                    "cannot scale " + template.id() + ": " + refusal.getMessage(),
                    run);
        }
    }

    private void resize(FederatedHpa autoscaler, Request scale, ObjectNode size, Autoscaling.Outcome outcome) {
        // Nobody may be scaled down on a cache that lacks one of its clusters.
        bindings.requireCaughtUp();
        ObjectNode patch = Json.object();
        patch.putObject("metadata").set("resourceVersion", size.at("/metadata/resourceVersion"));
        patch.putObject("spec").put("replicas", outcome.replicas());
        try {
            hub.send(Request.of(Request.Verb.PATCH, scale.type(), scale.key(), patch)
                    .on(scale.subresource()));
        } catch (ApiException failure) {
            if (failure.mayHaveLanded()) {
                // It must then count against the policies.
                memories.put(
                        autoscaler.key(),
                        new Memory(
                                autoscaler.metadata().uid(), autoscaler.spec().scaleTargetRef(), outcome.history()));
            }
            throw failure;
        }
        scalings(outcome.replicas() > size.at("/spec/replicas").asInt(0) ? "up" : "down")
                .increment();
        events.normal(
                Events.Subject.of(Kinds.FEDERATED_HPA, autoscaler),
                "SuccessfulRescale",
                "scaled to " + outcome.replicas() + ", because " + outcome.cause());
    }

    private History historyOf(FederatedHpa autoscaler, int current, Instant now) {
        return Optional.ofNullable(memories.get(autoscaler.key()))
                .filter(memory -> memory.uid().equals(autoscaler.metadata().uid())
                        && memory.target().equals(autoscaler.spec().scaleTargetRef()))
                .map(Memory::history)
                .orElseGet(() -> History.starting(current, statusOf(autoscaler).lastScaleTime(), now));
    }

    /** Says why it does nothing. Its windows start again once it can. */
    private void rest(FederatedHpa autoscaler, String type, String reason, String message, Run run) {
        memories.remove(autoscaler.key());
        readings.forget(autoscaler.key(), run);
        events.warning(Events.Subject.of(Kinds.FEDERATED_HPA, autoscaler), reason, message);
        FederatedHpa.Status last = statusOf(autoscaler);
        report(
                autoscaler,
                new FederatedHpa.Status(
                        autoscaler.metadata().generation(),
                        last.lastScaleTime(),
                        last.currentReplicas(),
                        last.desiredReplicas(),
                        List.of(),
                        states(autoscaler, List.of(Condition.of(type, false, reason, message, clock.instant())))),
                run);
    }

    private void report(FederatedHpa autoscaler, FederatedHpa.Status status, Run run) {
        autoscalers.updateStatus(
                autoscaler, new FederatedHpa(autoscaler.metadata(), autoscaler.spec(), status), run.in(Lane.STATUS));
    }

    private static List<FederatedHpa.State> states(FederatedHpa autoscaler, List<Condition> conditions) {
        return conditions.stream()
                .map(condition -> {
                    Instant since = statusOf(autoscaler).conditions().stream()
                            .filter(old -> old.type().equals(condition.type())
                                    && old.status().equals(condition.status()))
                            .findFirst()
                            .map(FederatedHpa.State::lastTransitionTime)
                            .orElse(condition.lastTransitionTime());
                    return new FederatedHpa.State(
                            condition.type(), condition.status(), since, condition.reason(), condition.message());
                })
                .toList();
    }

    private static boolean isImpaired(FederatedHpa autoscaler) {
        return statusOf(autoscaler).conditions().stream()
                .anyMatch(state -> state.status().equals(Condition.FALSE)
                        && !state.type().equals(Autoscaling.LIMITED)
                        && !state.reason().equals("ScalingDisabled"));
    }

    private Counter scalings(String direction) {
        return meters.counter("flotilla.autoscaler.scalings", "direction", direction);
    }

    private static FederatedHpa.Status statusOf(FederatedHpa autoscaler) {
        return Objects.requireNonNullElse(
                autoscaler.status(), new FederatedHpa.Status(0, null, 0, 0, List.of(), List.of()));
    }

    private static ObjectId targetOf(FederatedHpa autoscaler) {
        return autoscaler.spec().scaleTargetRef().in(autoscaler.key().namespace());
    }
}
