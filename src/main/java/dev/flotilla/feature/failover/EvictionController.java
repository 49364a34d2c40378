package dev.flotilla.feature.failover;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.fate.Replacement;
import dev.flotilla.feature.failover.Evictions.Cause;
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
import dev.flotilla.member.Observations;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Starts and ends evictions. One starts only if the scheduler has somewhere else for the workload to go. */
public final class EvictionController implements Controller {

    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Observations observations;
    private final Events events;
    private final MeterRegistry meters;
    private final InstantSource clock;

    private final Scheduler scheduler;
    private final FailoverSettings settings;
    private final WorkQueue<Key> queue;
    /** The bindings with an eviction under way, due, blocked or possible. Only these are woken by status. */
    private final Set<Key> watched = ConcurrentHashMap.newKeySet();

    private final Pacing pacing;

    public EvictionController(
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Observations observations,
            Events events,
            MeterRegistry meters,
            InstantSource clock,
            Dispatcher dispatcher,
            Scheduler scheduler,
            FailoverSettings settings) {
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.observations = observations;
        this.events = events;
        this.meters = meters;
        this.clock = clock;

        this.scheduler = scheduler;
        this.settings = settings;
        this.pacing = new Pacing(settings.pace());
        this.queue = dispatcher.queue("failover", this::reconcile);
    }

    @Override
    public void watch() {
        bindings.onChange(change -> {
            if (watched.contains(change.latest().key()) || isConcerned(change.latest())) {
                queue.add(change.latest().key(), change.lane());
            }
        });
        clusters.onChange(change -> {
            if (change.versions().stream().anyMatch(Cluster::evicts)
                    && change.affects(cluster -> cluster.spec().taints())) {
                queue.addAll(
                        bindings.on(change.latest().name()).stream()
                                .map(Binding::key)
                                .toList(),
                        change.lane());
            }
            queue.addAll(watched.stream().sorted().toList(), Lane.STATUS);
        });
        observations.onContactChange(cluster -> bindings.on(cluster).forEach(binding -> wakeIfWatched(binding.key())));
        templates.onChange(change -> {
            if (JobRuns.isJob(change.latest().gvk())) {
                bindings.of(change.latest().id()).ifPresent(binding -> wakeIfWatched(binding.key()));
            }
        });
        bindings.status().onSubmit(binding -> wakeIfWatched(binding.key()));
        works.status().onSubmit(work -> work.binding().ifPresent(this::wakeIfWatched));
        works.onChange(change -> change.latest().binding().ifPresent(this::wakeIfWatched));
    }

    private void wakeIfWatched(Key binding) {
        if (watched.contains(binding)) {
            queue.add(binding, Lane.STATUS);
        }
    }

    private boolean isConcerned(Binding binding) {
        return !binding.spec().gracefulEvictionTasks().isEmpty()
                || Evictions.applicationPolicy(binding) != null
                || Condition.find(binding.status().conditions(), BindingStatus.EVICTION_BLOCKED)
                        .isPresent()
                || binding.spec().clusters().stream()
                        .anyMatch(target -> clusters.peek(Key.clusterScoped(target.name()))
                                .filter(Cluster::evicts)
                                .isPresent());
    }

    private void reconcile(Key key, Run run) {
        // Before anything is read, so that no change in between is missed.
        watched.add(key);
        Binding binding = bindings.status()
                .view(key)
                .filter(found -> !found.metadata().terminating() && isConcerned(found))
                .orElse(null);
        if (binding == null) {
            watched.remove(key);
            pacing.release(key);
            return;
        }
        List<Work> copies = works.currentOf(key);
        Replacement replacement = replacement(binding, copies);
        if (advanceTasks(binding, copies, replacement, run)) {
            return;
        }
        String obstacle = evictWhatIsDue(binding, copies, run);
        if (obstacle.isEmpty()
                && replacement == Replacement.NONE
                && !binding.spec().gracefulEvictionTasks().isEmpty()) {
            obstacle = Obstacles.NO_REPLACEMENT;
        }
        report(binding, obstacle);
    }

    private Replacement replacement(Binding binding, List<Work> copies) {
        Predicate<String> ready = name -> cluster(name).filter(Cluster::ready).isPresent();
        return Optional.of(binding.templateId())
                .filter(id -> JobRuns.isJob(id.gvk()))
                .flatMap(templates::find)
                .flatMap(job -> JobRuns.now(job, binding, Copy.of(copies), this::cluster))
                .map(runs -> Replacement.ofJob(binding, copies, ready, runs))
                .orElseGet(() -> Replacement.of(binding, copies, ready));
    }

    /** Ends, cancels or dates the binding's tasks. Returns whether that wrote it, which wakes it again. */
    private boolean advanceTasks(Binding binding, List<Work> works, Replacement replacement, Run run) {
        Instant now = Timestamps.now(clock);
        Binding next = binding;
        var ended = new ArrayList<String>();
        for (EvictionTask task : binding.spec().gracefulEvictionTasks()) {
            Optional<Cluster> from = cluster(task.fromCluster());
            boolean serving = from.filter(Cluster::ready).isPresent()
                    && Copy.of(works).stream()
                            .anyMatch(copy -> copy.cluster().equals(task.fromCluster())
                                    && !copy.withdrawn()
                                    && copy.seen().healthy());
            Optional<Instant> deadline = Replacement.deadline(binding, task, serving, settings.gracePeriod(), now);
            if (from.isEmpty() || replacement.ends(task, deadline, now)) {
                next = Evictions.end(next, task.fromCluster());
                ended.add(task.fromCluster());
            } else if (replacement == Replacement.NONE
                    && task.reason().equals(Evictions.TAINT)
                    && Evictions.byTaint(binding, from.get()).isEmpty()) {
                next = Evictions.cancel(next, task);
            } else if (task.creationTimestamp() == null) {
                next = next.withSpec(next.spec()
                        .withGracefulEvictionTasks(next.spec().gracefulEvictionTasks().stream()
                                .map(each -> each.equals(task) ? each.withCreationTimestamp(now) : each)
                                .toList()));
            } else {
                deadline.ifPresent(time -> wakeAt(binding.key(), time));
            }
        }
        if (next.equals(binding)) {
            return false;
        }
        Binding written = scheduler.write(binding, next, run);
        ended.forEach(cluster ->
                events.normal(written, "EvictWorkloadFromClusterSucceed", "the eviction from " + cluster + " is over"));
        return true;
    }

    /** Returns why a due eviction cannot start; empty if none is blocked. */
    private String evictWhatIsDue(Binding binding, List<Work> copies, Run run) {
        var due = new ArrayList<>(dueCauses(binding, copies));
        List<Cause> futile = due.stream()
                .filter(cause ->
                        Evictions.isFutile(binding, cause, Timestamps.now(clock), wanted -> placed(binding, wanted)))
                .toList();
        due.removeAll(futile);
        if (due.isEmpty()) {
            pacing.release(binding.key());
            return futile.isEmpty() ? "" : Evictions.describeFutile(futile);
        }
        Evictions.Attempt attempt =
                Evictions.attempt(binding, due, Timestamps.now(clock), evicted -> obstacle(binding, evicted));
        if (!attempt.obstacle().isEmpty()) {
            return attempt.obstacle();
        }
        if (due.stream().allMatch(cause -> cause.reason().equals(Evictions.TAINT))
                && wakeAt(binding.key(), pacing.turnOf(binding.key(), clock.instant()))) {
            return "";
        }
        scheduler.write(binding, attempt.evicted(), run);
        pacing.release(binding.key());
        due.forEach(cause -> meters.counter("flotilla.evictions", "cluster", cause.cluster(), "reason", cause.reason())
                .increment());
        return "";
    }

    private Optional<String> obstacle(Binding binding, Binding evicted) {
        try {
            return scheduler.preview(binding, evicted).obstacle();
        } catch (RefusedException refused) {
            return Optional.ofNullable(refused.getMessage());
        }
    }

    private Optional<Binding> placed(Binding binding, Binding wanted) {
        try {
            return Optional.of(scheduler.preview(binding, wanted))
                    .filter(result -> result.obstacle().isEmpty())
                    .map(result ->
                            result.binding().withStatus(Objects.requireNonNullElse(result.status(), wanted.status())));
        } catch (RefusedException refused) {
            return Optional.empty();
        }
    }

    private List<Cause> dueCauses(Binding binding, List<Work> copies) {
        var due = new ArrayList<Cause>();
        for (TargetCluster target : binding.spec().clusters()) {
            cluster(target.name())
                    .flatMap(cluster -> Stream.concat(
                                    Evictions.byTaint(binding, cluster).stream(),
                                    copies.stream()
                                            .filter(work -> work.cluster().equals(cluster.name()))
                                            .flatMap(work -> Evictions.byHealth(
                                                    binding, cluster, observations.contact(cluster.name()), work)
                                                    .stream()))
                            .min(Comparator.comparing(Cause::dueAt)))
                    .filter(cause -> !wakeAt(binding.key(), cause.dueAt()))
                    .ifPresent(due::add);
        }
        return due;
    }

    /** Returns whether that time is yet to come. */
    private boolean wakeAt(Key binding, Instant time) {
        Duration wait = Duration.between(clock.instant(), time);
        boolean ahead = wait.compareTo(Duration.ZERO) > 0;
        if (ahead) {
            queue.addAfter(binding, wait, Lane.USER);
        }
        return ahead;
    }

    private void report(Binding binding, String obstacle) {
        Optional<Condition> blocked = Optional.of(obstacle)
                .filter(Predicate.not(String::isEmpty))
                .map(why -> Condition.of(
                        BindingStatus.EVICTION_BLOCKED, true, "NoReplacement", why, Timestamps.now(clock)));
        if (bindings.report(binding, BindingStatus.EVICTION_BLOCKED, blocked) && blocked.isPresent()) {
            events.warning(binding, "EvictWorkloadFromClusterFailed", obstacle);
        }
    }

    private Optional<Cluster> cluster(String name) {
        Optional<Cluster> cluster = clusters.named(name);
        if (cluster.isEmpty()) {
            clusters.requireCaughtUp();
        }
        return cluster;
    }
}
