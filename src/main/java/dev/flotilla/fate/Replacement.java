package dev.flotilla.fate;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** How far the copies that replace the evicted ones have come, and so when an eviction is over. */
public enum Replacement {
    NONE,
    PENDING,
    PLACED,
    HEALTHY;

    /** By the binding's Works.
     *
     * @param ready whether a cluster is up, so that what it last reported still holds */
    public static Replacement of(Binding binding, List<Work> works, Predicate<String> ready) {
        return of(binding, works, ready, cluster -> true);
    }

    /** The same for a Job. Its evicted run must have ended, and a cluster that has no work for it gets no copy. */
    public static Replacement ofJob(Binding binding, List<Work> works, Predicate<String> ready, JobRuns runs) {
        Replacement replacement = of(binding, works, ready, runs.holders()::contains);
        boolean running =
                binding.spec().gracefulEvictionTasks().stream().anyMatch(task -> runs.isOpenIn(task.fromCluster()));
        return running && replacement != NONE ? PENDING : replacement;
    }

    private static Replacement of(
            Binding binding, List<Work> works, Predicate<String> ready, Predicate<String> awaited) {
        BindingSpec spec = binding.spec();
        BindingStatus status = binding.status();
        if (status.schedulerObservedGeneration() != binding.metadata().generation()) {
            return PENDING;
        }
        if (!Condition.holds(status.conditions(), BindingStatus.SCHEDULED)) {
            return NONE;
        }
        List<Copy> evicted = Copy.of(works.stream()
                .filter(work -> spec.evictionFrom(work.cluster()).isPresent())
                .toList());
        boolean healthy = true;
        for (TargetCluster target : spec.clusters()) {
            if (!awaited.test(target.name())) {
                continue;
            }
            Optional<Work> applied = works.stream()
                    .filter(work ->
                            work.cluster().equals(target.name()) && work.carriesShareOf(binding) && work.upToDate())
                    .findFirst();
            if (applied.isEmpty()) {
                return PENDING;
            }
            healthy &= ready.test(target.name())
                    && Copy.of(List.of(applied.get())).stream()
                            .allMatch(copy -> copy.seen().healthy()
                                    && evicted.stream()
                                            .allMatch(old -> copy.seen().canReplace(old.seen())));
        }
        if (!spec.clusters().isEmpty()
                && spec.clusters().stream().map(TargetCluster::name).noneMatch(ready)) {
            return PENDING;
        }
        return healthy ? HEALTHY : PLACED;
    }

    /**
     * Whether the old copy may go.
     *
     * @param deadline from {@link #deadline}
     */
    public boolean ends(EvictionTask task, Optional<Instant> deadline, Instant now) {
        Boolean suppressed = task.suppressDeletion();
        if (suppressed != null) {
            return !suppressed;
        }
        return this == HEALTHY
                || (this == PLACED
                        && deadline.filter(time -> !time.isAfter(now)).isPresent());
    }

    /**
     * When an eviction stops waiting for health. A copy that serves waits for ever, unless a user wrote a limit.
     *
     * @param serving whether the old copy is healthy, in a cluster that is up
     */
    public static Optional<Instant> deadline(
            Binding binding, EvictionTask task, boolean serving, Duration timeout, Instant now) {
        Optional<Duration> ofTask =
                Optional.ofNullable(task.gracePeriodSeconds()).map(Duration::ofSeconds);
        // Application failover fills one in; any other task has one only from its author.
        Optional<Duration> written = ofTask.filter(ignored -> !task.reason().equals(EvictionTask.APPLICATION_FAILURE))
                .or(binding::writtenGracePeriod);
        return written.or(() -> serving ? Optional.empty() : Optional.of(ofTask.orElse(timeout)))
                .map(Objects.requireNonNullElse(task.creationTimestamp(), now)::plus);
    }
}
