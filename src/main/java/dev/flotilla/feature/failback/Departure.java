package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Work;
import dev.flotilla.scheduler.Preference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Decides when a failback starts. Every clock is read off the hub's objects. */
final class Departure {
    private final Binding binding;
    private final Placement placement;
    private final Preference preference;
    private final RebalancePolicy.Failback rule;
    private final Instant now;
    private final Absences absences;

    /** For each cluster that is fit, when it has proved itself. */
    private final Map<String, Instant> provenAt = new TreeMap<>();

    private Departure(Binding binding, Preference preference, RebalancePolicy.Failback rule, Instant now) {
        this.binding = binding;
        this.placement = Objects.requireNonNull(binding.spec().placement());
        this.preference = preference;
        this.rule = rule;
        this.now = now;
        this.absences = observed();
        Duration wait = Duration.ofSeconds(rule.afterSeconds());
        for (Cluster cluster : preference.fleet().clusters()) {
            if (preference.admits(cluster)) {
                TaintHistory.fitSince(cluster, placement).ifPresent(since -> {
                    Instant retry = absences.failureIn(cluster.name())
                            .map(failure -> failure.retryAt(wait))
                            .orElse(since);
                    provenAt.put(cluster.name(), Collections.max(List.of(since.plus(wait), retry)));
                });
            }
        }
    }

    /** For a binding that {@link Homecoming#isMovable is movable}, and has no failback under way. */
    static Step decide(
            Binding binding, Preference preference, RebalancePolicy.Failback rule, List<Work> works, Instant now) {
        return new Departure(binding, preference, rule, now).decide(works);
    }

    private Step decide(List<Work> works) {
        if (!Homecoming.isAtRest(binding, works)) {
            return waiting(absences, absences.away());
        }
        Optional<Preference.Choice> choice = Homecoming.choice(binding, preference, this::isProven, absences.away());
        // A cluster's return is weighed once. If it brings nothing, later room there is a change of capacity alone.
        Absences rest = absences.withAway(absences.away().stream()
                .filter(name -> provenAt.getOrDefault(name, Instant.MAX).isAfter(now))
                .toList());
        if (choice.isPresent()) {
            return start(choice.get(), rest);
        }
        Optional<Preference.Choice> later = Homecoming.choice(
                binding, preference, cluster -> TaintHistory.isFit(cluster, placement), absences.away());
        return later.map(coming -> waiting(absences, Homecoming.gaining(binding, coming.targets())))
                .orElseGet(() -> waiting(rest, rest.away()));
    }

    private Step start(Preference.Choice choice, Absences rest) {
        List<String> gaining = Homecoming.gaining(binding, choice.targets());
        Return move = Return.leaving(binding, gaining, now.plusSeconds(rule.timeoutSeconds()), Purpose.FAILBACK);
        Optional<String> obstacle = Homecoming.obstacle(binding, choice.targets(), preference.data());
        if (obstacle.isPresent()) {
            return Step.stay(
                    absences.storedIn(binding),
                    "Blocked",
                    "It does not return to " + move.destination() + ", because " + obstacle.get() + ".",
                    nextProof());
        }
        Binding moved = Step.placed(move.storedIn(rest.storedIn(binding)), choice.targets(), choice.term());
        return new Step(
                Purpose.FAILBACK,
                Step.Kind.START,
                moved,
                gaining,
                Purpose.FAILBACK.underWay,
                Arrival.underWay(move),
                move.deadline());
    }

    private Step waiting(Absences kept, List<String> awaited) {
        Binding noted = kept.storedIn(binding);
        if (awaited.isEmpty()) {
            return Step.idle(noted, nextProof());
        }
        String name = awaited.stream()
                .max(Comparator.comparing(each -> provenAt.getOrDefault(each, Instant.MAX)))
                .orElseThrow();
        Instant due = provenAt.get(name);
        String when = due == null
                ? "once that has been Ready and free of untolerated taints for " + rule.afterSeconds() + " s."
                : "from " + due.truncatedTo(ChronoUnit.SECONDS) + ".";
        return kept.failureIn(name)
                .filter(failure ->
                        failure.retryAt(Duration.ofSeconds(rule.afterSeconds())).isAfter(now))
                .map(failure -> Step.stay(
                        noted,
                        "BackingOff",
                        "It failed in " + name + ": " + failure.cause() + ". It may return there " + when,
                        nextProof()))
                .orElseGet(() -> Step.stay(noted, "Waiting", "It may return to " + name + " " + when, nextProof()));
    }

    /** The record, with what the binding and the fleet show now. */
    private Absences observed() {
        Absences known = Absences.on(binding);
        var away = new TreeSet<>(known.away());
        for (EvictionTask task : binding.spec().gracefulEvictionTasks()) {
            away.add(task.fromCluster());
            Instant began = task.creationTimestamp();
            if (task.reason().equals(EvictionTask.APPLICATION_FAILURE) && began != null) {
                known = known.failed(task.fromCluster(), began, "it was evicted as unhealthy");
            }
        }
        preference.fleet().clusters().stream()
                .filter(cluster -> !TaintHistory.isFit(cluster, placement) && preference.favours(cluster))
                .forEach(cluster -> away.add(cluster.name()));
        away.removeIf(name -> Homecoming.isIn(binding, name)
                || !preference.fleet().has(name)
                || preference.fleet().cluster(name).filter(preference::admits).isEmpty());
        return known.withAway(away);
    }

    private boolean isProven(Cluster cluster) {
        return !provenAt.getOrDefault(cluster.name(), Instant.MAX).isAfter(now);
    }

    private @Nullable Instant nextProof() {
        return provenAt.values().stream()
                .filter(now::isBefore)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }
}
