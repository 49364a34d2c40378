package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Pacing;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.render.Governors;
import dev.flotilla.room.Rooms;
import dev.flotilla.scheduler.Refuge;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduler;
import dev.flotilla.scheduler.Scheduling;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/** Starts, finishes and undoes a rebalance policy's moves, as {@link Departure}, {@link Relief} and {@link Arrival} decide. */
public final class FailbackController implements Controller {
    /** {@code pace} is the least time between two moves. */
    public record Settings(Duration pace) {}

    private final Governors<RebalancePolicy> policies;
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Scheduler scheduler;
    private final Events events;
    private final Rooms rooms;
    private final MeterRegistry meters;
    private final InstantSource clock;
    private final Duration pace;
    private final Pacing pacing;
    private final WorkQueue<Key> queue;

    /** The bindings that a policy governs, or that still carry its marks. Nothing else is woken. */
    private final Set<Key> watched = ConcurrentHashMap.newKeySet();

    /** Those with replicas that no cluster has room for. */
    private final Set<Key> cramped = new ConcurrentSkipListSet<>();

    /** The last leader may have started one just before this one took over. */
    private volatile Instant firstTurn = Instant.EPOCH;

    public FailbackController(
            Governors<RebalancePolicy> policies,
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Scheduler scheduler,
            Rooms rooms,
            Events events,
            MeterRegistry meters,
            InstantSource clock,
            Dispatcher dispatcher,
            Settings settings) {
        this.policies = policies;
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.scheduler = scheduler;
        this.events = events;
        this.rooms = rooms;
        this.meters = meters;
        for (Purpose purpose : Purpose.values()) {
            List.of("started", "succeeded", "failed")
                    .forEach(outcome -> meters.counter(purpose.meter, "outcome", outcome));
        }
        this.clock = clock;
        this.pace = settings.pace();
        this.pacing = new Pacing(pace);
        this.queue = dispatcher.queue("failback", this::reconcile);
    }

    @Override
    public void watch() {
        policies.onTemplates((concerned, lane) -> queue.addAll(
                concerned.stream()
                        .flatMap(template -> bindings.of(template).stream())
                        .map(Binding::key)
                        .toList(),
                lane));
        bindings.onChange(change -> {
            Key key = change.latest().key();
            if (watched.contains(key) || isMarked(change.latest()) || (!change.statusOnly() && !policies.isEmpty())) {
                queue.add(key, change.lane().atMost(Lane.STATUS));
            }
        });
        templates.onChange(change -> {
            if (!policies.isEmpty()
                    && change.affects(template -> template.metadata().labels())) {
                bindings.of(change.latest().id()).ifPresent(binding -> queue.add(binding.key(), Lane.STATUS));
            }
        });
        clusters.onChange(change -> {
            if (!watched.isEmpty()
                    && (!change.statusOnly()
                            || change.affects(cluster ->
                                    List.of(cluster.ready(), cluster.status().apiEnablements())))) {
                queue.addAll(watched.stream().sorted().toList(), Lane.STATUS);
            }
        });
        rooms.onRoom(() -> queue.addAll(List.copyOf(cramped), Lane.STATUS));
        bindings.status().onSubmit(binding -> wakeIfWatched(binding.key()));
        works.onChange(change -> {
            if (!watched.isEmpty()) {
                change.latest().binding().ifPresent(this::wakeIfWatched);
            }
        });
    }

    @Override
    public void onLeading() {
        firstTurn = clock.instant().plus(pace);
    }

    private void wakeIfWatched(Key binding) {
        if (watched.contains(binding)) {
            queue.add(binding, Lane.STATUS);
        }
    }

    private static boolean isMarked(Binding binding) {
        return !binding.metadata().annotation(Annotations.FAILBACK).isEmpty()
                || !binding.metadata().annotation(Annotations.RETURNING).isEmpty()
                || Condition.find(binding.status().conditions(), BindingStatus.FAILED_BACK)
                        .isPresent()
                || Condition.find(binding.status().conditions(), BindingStatus.RELIEVED)
                        .isPresent();
    }

    private void reconcile(Key key, Run run) {
        // Before anything is read, so that no change in between is missed.
        watched.add(key);
        Binding binding = bindings.status()
                .view(key)
                .filter(found -> !found.metadata().terminating())
                .orElse(null);
        Optional<RebalancePolicy> policy = Optional.ofNullable(binding)
                .filter(Homecoming::isMovable)
                .flatMap(found -> templates.find(found.templateId()))
                .flatMap(policies::of);
        if (binding == null || (policy.isEmpty() && !isMarked(binding))) {
            watched.remove(key);
            cramped.remove(key);
            pacing.release(key);
            return;
        }
        Step step = decide(binding, policy);
        if (!step.reason().equals(Relief.NO_ROOM)) {
            cramped.remove(key);
        }
        if (step.kind() == Step.Kind.START) {
            step = admitted(binding, step);
        } else {
            pacing.release(key);
        }
        carryOut(binding, step, run);
    }

    private Step decide(Binding binding, Optional<RebalancePolicy> policy) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Optional<Return> underWay = Return.on(binding);
        if (underWay.isPresent()) {
            // It is seen through even if its policy has gone.
            works.requireCaughtUp();
            clusters.requireCaughtUp();
            return Arrival.decide(binding, underWay.get(), scheduler.preference(binding), works.of(binding.key()), now);
        }
        Binding resting = Return.erasedFrom(binding);
        if (policy.isEmpty()) {
            return Step.idle(Absences.NONE.storedIn(resting), null);
        }
        RebalancePolicy.Spec rules = policy.get().spec();
        List<Work> own = works.of(binding.key());
        Step failback = rules.failback() == null
                ? Step.idle(resting, null)
                : Departure.decide(resting, scheduler.preference(resting), rules.failback(), own, now);
        if (rules.unschedulable() == null || failback.kind() == Step.Kind.START) {
            return failback;
        }
        Step relief = Relief.decide(
                failback.binding(),
                () -> refuge(resting),
                rules.unschedulable(),
                own,
                name -> clusters.named(name).filter(Cluster::ready).isPresent(),
                now);
        Instant due = Stream.of(failback, relief)
                .flatMap(step -> Stream.ofNullable(step.due()))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return (relief.reason().isEmpty() ? failback : relief).withDue(due);
    }

    private Refuge refuge(Binding binding) {
        // Before room is read, so that none that appears in between is missed.
        cramped.add(binding.key());
        return scheduler.refuge(binding);
    }

    /** The start itself, once the scheduler agrees and its turn has come. */
    private Step admitted(Binding binding, Step start) {
        // What they lack may be a taint, or the claim that holds the workload's data.
        clusters.requireCaughtUp();
        bindings.requireCaughtUp();
        String destination = String.join(", ", start.clusters());
        Optional<String> objection = objection(binding, start);
        Instant now = clock.instant();
        if (objection.isPresent()) {
            // Nothing tells when a quota has room again.
            String message =
                    "It does not " + start.purpose().verb + " to " + destination + ", because " + objection.get() + ".";
            return Step.stay(binding, "Blocked", message, now.plus(Duration.ofMinutes(1)))
                    .withPurpose(start.purpose());
        }
        Instant turn = now.isBefore(firstTurn) ? firstTurn : pacing.turnOf(binding.key(), now);
        return turn.isAfter(now)
                ? Step.stay(
                                binding,
                                "Waiting",
                                "It waits for its turn to " + start.purpose().verb + " to " + destination + ".",
                                turn)
                        .withPurpose(start.purpose())
                : start;
    }

    private Optional<String> objection(Binding binding, Step start) {
        try {
            Scheduling.Result result = scheduler.preview(binding, start.binding());
            boolean same = result.binding()
                    .spec()
                    .shares()
                    .equals(start.binding().spec().shares());
            return result.obstacle()
                    .or(() -> same
                            ? Optional.empty()
                            : Optional.of("it would also go to a cluster that has yet to prove itself"));
        } catch (RefusedException refused) {
            return Optional.ofNullable(refused.getMessage());
        }
    }

    private void carryOut(Binding binding, Step step, Run run) {
        Binding written = step.binding().spec().equals(binding.spec())
                ? bindings.updateMetadata(binding, step.binding().metadata(), run)
                : scheduler.write(binding, step.binding(), run);
        for (Purpose purpose : Purpose.values()) {
            bindings.report(
                    written,
                    purpose.condition,
                    Optional.of(step.reason())
                            .filter(reason -> !reason.isEmpty() && purpose == step.purpose())
                            .map(reason ->
                                    Condition.of(purpose.condition, false, reason, step.message(), clock.instant())));
        }
        Optional.ofNullable(step.due())
                .ifPresent(due -> queue.addAfter(binding.key(), Duration.between(clock.instant(), due), Lane.USER));
        switch (step.kind()) {
            case STAY -> {}
            case START -> {
                pacing.release(binding.key());
                events.normal(written, step.purpose().event + "Started", step.message());
                count(step, "started");
            }
            case FINISH -> {
                events.normal(written, step.purpose().event + "Succeeded", step.message());
                count(step, "succeeded");
            }
            case UNDO -> {
                events.warning(written, step.purpose().event + "Failed", step.message());
                count(step, "failed");
            }
        }
    }

    private void count(Step step, String outcome) {
        meters.counter(step.purpose().meter, "outcome", outcome).increment();
    }
}
