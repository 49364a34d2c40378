package dev.flotilla.fate;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Health;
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
        BindingSpec spec = binding.spec();
        BindingStatus status = binding.status();
        if (status.schedulerObservedGeneration() != binding.metadata().generation()) {
            return PENDING;
        }
        if (!Condition.holds(status.conditions(), BindingStatus.SCHEDULED)) {
            return NONE;
        }
        boolean healthy = true;
        for (TargetCluster target : spec.clusters()) {
            Optional<Work> applied = works.stream()
                    .filter(work ->
                            work.cluster().equals(target.name()) && work.carriesShareOf(binding) && work.upToDate())
                    .findFirst();
            if (applied.isEmpty()) {
                return PENDING;
            }
            List<Work.ManifestStatus> reports = applied.get().status().manifestStatuses();
            healthy &= ready.test(target.name())
                    && !reports.isEmpty()
                    && reports.stream().allMatch(report -> report.health() == Health.HEALTHY);
        }
        if (!spec.clusters().isEmpty()
                && spec.clusters().stream().map(TargetCluster::name).noneMatch(ready)) {
            return PENDING;
        }
        return healthy ? HEALTHY : PLACED;
    }

    /** Whether the old copy may go. */
    public boolean ends(EvictionTask task, Duration defaultGrace, Instant now) {
        Boolean suppressed = task.suppressDeletion();
        if (suppressed != null) {
            return !suppressed;
        }
        return this == HEALTHY
                || (this == PLACED && !graceEnd(task, defaultGrace, now).isAfter(now));
    }

    public static Instant graceEnd(EvictionTask task, Duration defaultGrace, Instant now) {
        Integer seconds = task.gracePeriodSeconds();
        return Objects.requireNonNullElse(task.creationTimestamp(), now)
                .plus(seconds == null ? defaultGrace : Duration.ofSeconds(seconds));
    }
}
