package dev.flotilla.feature.cron;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.autoscaling.CronScaler.FailedRun;
import dev.flotilla.api.autoscaling.CronScaler.History;
import dev.flotilla.api.autoscaling.CronScaler.Rule;
import dev.flotilla.api.autoscaling.CronScaler.SuccessfulRun;
import dev.flotilla.api.core.Kinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a CronFederatedHPA calls for at one moment. A rule is due once the time in its status has come, so a run that
 * an outage delays takes place once afterwards, and none takes place twice.
 */
final class Agenda {
    private static final String REPLICAS = "replicas";
    private static final String MIN = "minReplicas";
    private static final String MAX = "maxReplicas";

    private final CronScaler scaler;
    private final Instant now;
    private final Map<String, Instant> due = new HashMap<>();
    private final Map<String, Instant> next = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    Agenda(CronScaler scaler, Instant now) {
        this.scaler = scaler;
        this.now = now;
        for (Rule rule : scaler.spec().rules()) {
            try {
                if (!rule.suspend()) {
                    enter(rule, Schedule.of(rule));
                }
            } catch (IllegalArgumentException invalid) {
                problems.add("rule " + rule.name() + " cannot run: " + invalid.getMessage());
            }
        }
    }

    List<String> problems() {
        return problems;
    }

    Optional<Instant> nextRun() {
        return next.values().stream().min(Comparator.naturalOrder());
    }

    boolean targetsAutoscaler() {
        return scaler.spec()
                .scaleTargetRef()
                .kind()
                .equals(Kinds.FEDERATED_HPA.gvk().kind());
    }

    /** The fields to set in the target's spec; none if no rule is due. Of several rules, the latest has its way. */
    Map<String, Integer> change() {
        var fields = new TreeMap<String, Integer>();
        scaler.spec().rules().stream()
                .filter(rule -> due.containsKey(rule.name()))
                .sorted(Comparator.comparing(rule -> due.getOrDefault(rule.name(), now)))
                .forEach(rule -> {
                    if (targetsAutoscaler()) {
                        set(fields, MIN, rule.targetMinReplicas());
                        set(fields, MAX, rule.targetMaxReplicas());
                    } else {
                        set(fields, REPLICAS, rule.targetReplicas());
                    }
                });
        return fields;
    }

    /** @param failure why the {@link #change} could not be made, if it could not */
    CronScaler.Status statusAfter(Optional<String> failure) {
        Map<String, Integer> applied = change();
        var histories = new ArrayList<History>();
        for (Rule rule : scaler.spec().rules()) {
            var successes = new ArrayList<>(history(rule).successfulExecutions());
            var failures = new ArrayList<>(history(rule).failedExecutions());
            Instant dueAt = due.get(rule.name());
            if (dueAt != null && failure.isPresent()) {
                failures.add(0, new FailedRun(dueAt, now, failure.get()));
            } else if (dueAt != null) {
                successes.add(
                        0, new SuccessfulRun(dueAt, now, applied.get(REPLICAS), applied.get(MIN), applied.get(MAX)));
            }
            histories.add(new History(
                    rule.name(),
                    next.get(rule.name()),
                    successes.stream().limit(rule.successfulHistoryLimit()).toList(),
                    failures.stream().limit(rule.failedHistoryLimit()).toList()));
        }
        return new CronScaler.Status(histories);
    }

    private void enter(Rule rule, Schedule schedule) {
        Instant promised = history(rule).nextExecutionTime();
        // A time that the schedule does not include was promised before the rule was edited.
        if (promised != null && !promised.isAfter(now) && schedule.includes(promised)) {
            due.put(rule.name(), schedule.lastUpTo(now).orElse(promised));
        }
        schedule.firstAfter(now)
                .ifPresentOrElse(
                        time -> next.put(rule.name(), time),
                        () -> problems.add("rule " + rule.name() + " names a day that never comes"));
    }

    private History history(Rule rule) {
        return scaler.status().executionHistories().stream()
                .filter(history -> history.ruleName().equals(rule.name()))
                .findFirst()
                .orElse(new History(rule.name(), null, List.of(), List.of()));
    }

    private static void set(Map<String, Integer> fields, String name, @Nullable Integer value) {
        if (value != null) {
            fields.put(name, value);
        }
    }
}
