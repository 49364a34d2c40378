package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.rollout.RolloutRecord.Act;
import dev.flotilla.api.rollout.RolloutRecord.Assignment;
import dev.flotilla.api.rollout.RolloutRecord.Entry;
import dev.flotilla.api.rollout.RolloutRecord.Phase;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What an edit, a request or the end of a rollout does to its record. */
public final class Transitions {
    static final int KEPT_REVISIONS = 10;

    private static final int KEPT_ACTS = 100;
    private static final String SUPERSEDED = "Superseded";

    private Transitions() {}

    /** The first delivery is not staged. */
    static State first(ObjectId template, Key policy, Entry content) {
        Entry entry = content.withNumber(1).withOutcome(Phase.COMPLETE.wireName());
        return new State(
                template,
                policy,
                1,
                1,
                Phase.COMPLETE,
                false,
                false,
                "",
                "",
                List.of(),
                List.of(),
                null,
                null,
                List.of(entry),
                List.of());
    }

    /** New content starts at the first stage. Clusters keep what they have until their turn. */
    static State edited(State state, Entry content, Instant now) {
        if (has(state, state.target(), content)) {
            return state;
        }
        State superseded = state.phase().underWay() ? withTarget(state, entry -> entry.withOutcome(SUPERSEDED)) : state;
        if (has(state, state.stable(), content)) {
            return ended(superseded.withTarget(state.stable()), Phase.COMPLETE, "");
        }
        int number = state.revisions().stream().mapToInt(Entry::number).max().orElse(0) + 1;
        State started = restarted(superseded.withTarget(number), now);
        var revisions = new ArrayList<>(started.revisions());
        revisions.add(content.withNumber(number));
        Set<Integer> inUse = started.inUse();
        revisions
                .subList(0, Math.max(0, revisions.size() - KEPT_REVISIONS))
                .removeIf(entry -> !inUse.contains(entry.number()));
        return started.withRevisions(revisions);
    }

    /** Whether an edit sets a new revision going, as opposed to ending a rollout or joining a pause. */
    static boolean starts(State before, State edited) {
        return edited.target() != before.target() && edited.phase().underWay() && !edited.paused();
    }

    /** Why a request cannot be granted as things stand; empty if it can. */
    public static Optional<String> objection(State state, RolloutRequest.Spec request) {
        // A pause that crosses an edit must hold all the more.
        boolean forAnyRevision =
                request.action() == RolloutRequest.Action.PAUSE || request.action() == RolloutRequest.Action.RESUME;
        if (!forAnyRevision && request.revision() != state.target()) {
            return Optional.of("it is for revision " + request.revision() + ", and the newest is " + state.target());
        }
        boolean fits = switch (request.action()) {
            case APPROVE ->
                state.phase() == Phase.AWAITING_APPROVAL && state.stage().equals(request.stage());
            case PAUSE -> !state.paused();
            case RESUME -> state.paused();
            case ABORT -> state.phase().underWay() || state.phase() == Phase.HALTED;
            case RETRY -> state.phase().failed();
        };
        return Optional.of("there is nothing to " + request.action().word() + ": revision " + state.target() + " is "
                        + state.reason())
                .filter(ignored -> !fits);
    }

    /** For a request to which there is no objection. */
    static State granted(State state, RolloutRequest.Spec request, Instant now) {
        var act = new Act(request.action(), request.stage(), request.user(), now);
        State noted = withTarget(
                state,
                entry -> entry.withActs(Stream.concat(entry.acts().stream(), Stream.of(act))
                        .skip(Math.max(0, entry.acts().size() + 1 - KEPT_ACTS))
                        .toList()));
        return switch (request.action()) {
            case APPROVE -> noted.withPhase(Phase.PROGRESSING).withAdvancedAt(now);
            case PAUSE -> withClocksStopped(noted).withPaused(true);
            case RESUME -> noted.withPaused(false).withAdvancedAt(now);
            case ABORT -> ended(noted, Phase.ROLLED_BACK, request.user() + " aborted it");
            case RETRY -> withTarget(restarted(noted, now), entry -> entry.withOutcome(""));
        };
    }

    /** Only a halt leaves clusters on anything but the stable revision. */
    static State ended(State state, Phase end, String failure) {
        return withClocksStopped(withTarget(state, entry -> entry.withOutcome(end.wireName())))
                .with(changed -> {
                    changed.phase(end).failure(failure).passed(List.of()).advancedAt(null);
                    if (end != Phase.HALTED) {
                        changed.clusters(List.of());
                    }
                    if (end == Phase.COMPLETE) {
                        changed.stable(state.target()).stage("");
                    }
                });
    }

    private static State restarted(State state, Instant now) {
        return withClocksStopped(state)
                .with(changed -> changed.phase(Phase.PROGRESSING)
                        .stage("")
                        .failure("")
                        .passed(List.of())
                        .advancedAt(now));
    }

    private static State withClocksStopped(State state) {
        return state.with(changed -> changed.soak(null)
                .stalled(false)
                .clusters(state.clusters().stream()
                        .map(each -> new Assignment(each.name(), each.revision(), null))
                        .toList()));
    }

    private static State withTarget(State state, UnaryOperator<Entry> change) {
        return state.withRevisions(state.revisions().stream()
                .map(entry -> entry.number() == state.target() ? change.apply(entry) : entry)
                .toList());
    }

    private static boolean has(State state, int number, Entry content) {
        return state.revision(number)
                .filter(entry -> entry.digest().equals(content.digest()))
                .isPresent();
    }
}
