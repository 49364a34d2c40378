package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Listing;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutPolicy.Stage;
import dev.flotilla.api.rollout.RolloutRecord.Assignment;
import dev.flotilla.api.rollout.RolloutRecord.Phase;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRecord.Stopwatch;
import dev.flotilla.api.rollout.RolloutRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Decides how far a rollout may go on the evidence at hand, and what it then waits for. */
final class Progress {
    private static final int MOST_NAMED = 3;

    /**
     * What was decided.
     *
     * @param message names the stage, the cluster and the cause
     * @param due when time alone may change the answer
     */
    record Step(State state, String message, Optional<Instant> due) {}

    private final RolloutPolicy policy;
    private final List<Stage> stages;
    private final List<List<Evidence>> byStage = new ArrayList<>();
    private final SortedMap<String, Assignment> assigned = new TreeMap<>();
    private final Instant now;
    private final Timing timing;
    private State state;

    private Progress(State state, RolloutPolicy policy, List<Evidence> copies, Instant now) {
        this.state = state;
        this.policy = policy;
        this.now = now;
        stages = policy.allStages();
        timing = new Timing(now);
        stages.forEach(stage -> byStage.add(new ArrayList<>()));
        copies.forEach(
                copy -> byStage.get(Stages.indexOf(stages, copy.cluster())).add(copy));
        state.clusters().forEach(assignment -> assigned.put(assignment.name(), assignment));
        assigned.keySet().retainAll(copies.stream().map(Evidence::name).collect(Collectors.toSet()));
    }

    /** @param copies one for each cluster that holds a copy or is to get one, in name order */
    static Step of(State state, RolloutPolicy policy, List<Evidence> copies, Instant now) {
        // What has passed under one policy says nothing of another's stages.
        State governed = state.policy().equals(policy.key())
                ? state
                : state.withPolicy(policy.key()).withPassed(List.of());
        if (!governed.phase().underWay() || governed.paused()) {
            return new Step(governed, describe(governed, copies), Optional.empty());
        }
        return new Progress(governed, policy, copies, now).advance(copies);
    }

    private Step advance(List<Evidence> copies) {
        int index = 0;
        while (index < Math.min(stages.size(), state.passed().size())
                && stages.get(index).name().equals(state.passed().get(index).name())) {
            byStage.get(index++).forEach(this::give);
        }
        state = state.withPhase(Phase.PROGRESSING);
        Optional<String> failure = runDeadlines();
        if (failure.isPresent()) {
            Phase end = policy.spec().onFailure() == RolloutPolicy.OnFailure.HALT ? Phase.HALTED : Phase.ROLLED_BACK;
            return ended(end, failure.get(), copies);
        }
        for (; index < stages.size(); index++) {
            Optional<String> wait = waitOf(index);
            if (wait.isPresent()) {
                return waiting(index, wait.get());
            }
            byStage.get(index).forEach(this::give);
            state = state.withSoak(null);
        }
        return ended(Phase.COMPLETE, "", copies);
    }

    /** Returns why the rollout has failed, if it has. */
    private Optional<String> runDeadlines() {
        int deadline = policy.spec().progressDeadlineSeconds();
        for (int index = 0; index < stages.size(); index++) {
            for (Evidence copy : byStage.get(index)) {
                if (!has(copy) || !copy.present()) {
                    continue;
                }
                Timing.Reading reading = isWell(copy)
                        ? null
                        : timing.run(
                                Objects.requireNonNull(assigned.get(copy.name()))
                                        .unwell(),
                                copy.watchedSince(),
                                deadline);
                if (reading != null && reading.runOut()) {
                    state = state.withStage(stages.get(index).name());
                    return Optional.of("after " + deadline + " s, " + troubles(List.of(copy)));
                }
                assigned.put(
                        copy.name(),
                        new Assignment(copy.name(), state.target(), reading == null ? null : reading.stopwatch()));
            }
        }
        return Optional.empty();
    }

    /** Takes a stage as far as it can go. Empty if it has passed. */
    private Optional<String> waitOf(int index) {
        Stage stage = stages.get(index);
        List<Evidence> present =
                byStage.get(index).stream().filter(Evidence::present).toList();
        List<Evidence> earlier = byStage.subList(0, index).stream()
                .flatMap(List::stream)
                .filter(copy -> copy.present() && !isWell(copy))
                .toList();
        if (!earlier.isEmpty()) {
            return unwell(earlier);
        }
        if (byStage.get(index).isEmpty()) {
            return Optional.empty();
        }
        if (stage.approval() && !isApproved(stage)) {
            state = state.withPhase(Phase.AWAITING_APPROVAL);
            return Optional.of("it needs an approval");
        }
        if (present.isEmpty()) {
            return Optional.of("none of its clusters can prove anything");
        }
        long changing =
                present.stream().filter(copy -> has(copy) && !isWell(copy)).count();
        long room = stage.maxConcurrent() == null ? present.size() : Math.max(0, stage.maxConcurrent() - changing);
        present.stream().filter(copy -> !has(copy)).limit(room).forEach(this::give);
        if (!present.stream().allMatch(this::isWell)) {
            return unwell(
                    present.stream().filter(copy -> has(copy) && !isWell(copy)).toList());
        }
        Instant watchedSince = present.stream()
                .map(Evidence::watchedSince)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        Timing.Reading soak = timing.run(state.soak(), watchedSince, stage.soakSeconds());
        state = state.withSoak(soak.stopwatch());
        return Optional.of("it must stay healthy for " + stage.soakSeconds() + " s")
                .filter(ignored -> !soak.runOut());
    }

    private Optional<String> unwell(List<Evidence> copies) {
        state = state.withSoak(null);
        return Optional.of(troubles(copies));
    }

    private Step waiting(int index, String cause) {
        Stage stage = stages.get(index);
        Instant advancedAt =
                state.stage().equals(stage.name()) ? Objects.requireNonNullElse(state.advancedAt(), now) : now;
        Instant overdue =
                advancedAt.plusSeconds(stage.soakSeconds() + 2L * policy.spec().progressDeadlineSeconds());
        boolean stalled = state.phase() == Phase.PROGRESSING && !timing.isAhead(overdue);
        State next = state.with(changed -> changed.stage(stage.name())
                .passed(stages.subList(0, index))
                .clusters(List.copyOf(assigned.values()))
                .advancedAt(advancedAt)
                .stalled(stalled));
        List<Evidence> reached =
                byStage.subList(0, index + 1).stream().flatMap(List::stream).toList();
        return new Step(
                next,
                "Revision " + state.target() + " waits in stage " + stage.name() + ": " + cause + "."
                        + absentees(reached),
                timing.next());
    }

    private Step ended(Phase end, String failure, List<Evidence> copies) {
        State next = Transitions.ended(state.withClusters(List.copyOf(assigned.values())), end, failure);
        return new Step(next, describe(next, copies), Optional.empty());
    }

    private void give(Evidence copy) {
        if (!has(copy)) {
            Stopwatch started = copy.present()
                    ? timing.run(null, now, policy.spec().progressDeadlineSeconds())
                            .stopwatch()
                    : null;
            assigned.put(copy.name(), new Assignment(copy.name(), state.target(), started));
            state = state.withAdvancedAt(now);
        }
    }

    private boolean has(Evidence copy) {
        Assignment assignment = assigned.get(copy.name());
        return assignment != null && assignment.revision() == state.target();
    }

    private boolean isWell(Evidence copy) {
        return has(copy) && copy.troubleAt(state.target()).isEmpty();
    }

    private boolean isApproved(Stage stage) {
        return state.revision(state.target()).stream()
                .flatMap(entry -> entry.acts().stream())
                .anyMatch(act -> act.action() == RolloutRequest.Action.APPROVE
                        && act.stage().equals(stage.name()));
    }

    private String troubles(List<Evidence> copies) {
        return named(copies, copy -> copy.troubleAt(state.target()));
    }

    private static String describe(State state, List<Evidence> copies) {
        String revision = "Revision " + state.target();
        String where = state.stage().isEmpty() ? "" : " in stage " + state.stage();
        return switch (state.phase()) {
            case COMPLETE -> revision + " is the stable one." + absentees(copies);
            case PROGRESSING, AWAITING_APPROVAL -> revision + " is paused" + where + ".";
            case HALTED -> revision + " failed" + where + ", and every copy is left as it is: " + state.failure() + ".";
            case ROLLED_BACK ->
                revision + " failed" + where + ", and the copies are back on revision " + state.stable() + ": "
                        + state.failure() + ".";
        };
    }

    private static String absentees(List<Evidence> copies) {
        List<Evidence> away = copies.stream().filter(copy -> !copy.present()).toList();
        return away.isEmpty() ? "" : " Left to catch up: " + named(away, Evidence::away) + ".";
    }

    private static String named(List<Evidence> copies, Function<Evidence, String> cause) {
        return Listing.CLAUSES.counted(copies, MOST_NAMED, copy -> copy.name() + " " + cause.apply(copy));
    }
}
