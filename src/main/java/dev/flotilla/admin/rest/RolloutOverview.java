package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.feature.rollout.Stages;
import dev.flotilla.feature.rollout.Transitions;
import dev.flotilla.plan.Explanation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A rollout, stage by stage.
 *
 * @param stages those that have a cluster; none once its policy has gone
 * @param actions those that fit as it stands, and that the caller may take
 */
public record RolloutOverview(
        RolloutSummary rollout, List<Stage> stages, List<RolloutRecord.Entry> revisions, List<String> actions) {

    enum Standing {
        PASSED,
        CURRENT,
        FAILED,
        AHEAD
    }

    record Stage(
            String name,
            Standing standing,
            boolean approval,
            int soakSeconds,
            @Nullable Integer maxConcurrent,
            List<Member> clusters) {}

    /** {@code revision} is the one that it is to have. */
    record Member(String name, int revision, Explanation.@Nullable Copy copy) {}

    static List<Stage> stagesOf(
            RolloutRecord.State state,
            RolloutPolicy policy,
            List<Cluster> clusters,
            Function<String, Optional<Explanation.Copy>> copies) {
        List<RolloutPolicy.Stage> all = policy.allStages();
        int reached = all.stream().map(RolloutPolicy.Stage::name).toList().indexOf(state.stage());
        ToIntFunction<Cluster> numbers = Stages.revisions(state);
        Map<String, Member> members = clusters.stream()
                .collect(Collectors.toMap(
                        Cluster::name,
                        cluster -> new Member(
                                cluster.name(),
                                numbers.applyAsInt(cluster),
                                copies.apply(cluster.name()).orElse(null))));
        return Stages.membersOf(policy, clusters).entrySet().stream()
                .map(each -> {
                    RolloutPolicy.Stage stage = all.get(each.getKey());
                    return new Stage(
                            stage.name(),
                            standingOf(each.getKey(), reached, state.phase()),
                            stage.approval(),
                            stage.soakSeconds(),
                            stage.maxConcurrent(),
                            each.getValue().stream().map(members::get).toList());
                })
                .toList();
    }

    private static Standing standingOf(int index, int reached, RolloutRecord.Phase phase) {
        if (phase == RolloutRecord.Phase.COMPLETE || index < reached) {
            return Standing.PASSED;
        }
        return index > reached ? Standing.AHEAD : phase.failed() ? Standing.FAILED : Standing.CURRENT;
    }

    static List<String> actionsOn(RolloutRecord record, View view) {
        RolloutRecord.State state = record.spec();
        var actions = new ArrayList<String>();
        if (view.may(
                Right.on("create", Kinds.ROLLOUT_REQUEST, new Key(record.key().namespace(), "")))) {
            for (RolloutRequest.Action action : RolloutRequest.Action.values()) {
                var request = new RolloutRequest.Spec(record.name(), state.target(), action, state.stage(), "");
                if (Transitions.objection(state, request).isEmpty()
                        && (action != RolloutRequest.Action.APPROVE
                                || view.may(
                                        Right.on(RolloutRequest.APPROVE_VERB, Kinds.ROLLOUT_RECORD, record.key())))) {
                    actions.add(action.word());
                }
            }
        }
        if (view.typeOf(state.template().gvk())
                .filter(type ->
                        view.may(Right.on("update", type, state.template().key())))
                .isPresent()) {
            actions.add("undo");
        }
        return actions;
    }
}
