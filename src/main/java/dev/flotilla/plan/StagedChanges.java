package dev.flotilla.plan;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.fate.OlderNeeds;
import dev.flotilla.feature.rollout.Contents;
import dev.flotilla.feature.rollout.Rollouts;
import dev.flotilla.feature.rollout.Stages;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.matching.Precedence;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.scheduler.Fleet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the snapshot's rollout policies and records mean for its templates. A plan's Works are those of a rollout's end. */
final class StagedChanges implements OlderNeeds {
    private final Precedence<RolloutPolicy> policies;
    private final Map<String, RolloutRecord.State> states;
    private final Interpreter interpreter;

    StagedChanges(Snapshot snapshot, Interpreter interpreter) {
        this.interpreter = interpreter;
        policies = Precedence.among(snapshot.rolloutPolicies());
        states = snapshot.rollouts().stream()
                .map(RolloutRecord::spec)
                .collect(Collectors.toMap(state -> state.template().identity(), state -> state, (one, other) -> one));
    }

    @Override
    public List<ResourceSelector> of(Unstructured template) {
        return stateOf(template).map(Rollouts::needsOf).orElse(List.of());
    }

    Optional<RolloutPolicy> policyOf(Unstructured template) {
        return policies.governing(template.id(), template.metadata().labels());
    }

    Optional<RolloutRecord.State> stateOf(Unstructured template) {
        return Optional.ofNullable(states.get(template.id().identity()));
    }

    /** The stages through which a change goes; none if it is not staged. */
    List<String> stagesOf(Outcome outcome, Fleet fleet) {
        Binding binding = outcome.binding();
        return binding == null
                ? List.of()
                : policyOf(outcome.template())
                        .map(policy -> Stages.describe(
                                policy,
                                binding.spec().deliveredTo().stream()
                                        .flatMap(name -> fleet.cluster(name).stream())
                                        .toList()))
                        .orElse(List.of());
    }

    /** Empty if the revision cannot be told, which the plan reports as a problem of its own. */
    String digestOf(Unstructured template, OverrideIndex overrides) {
        try {
            return Contents.digestOf(Contents.of(
                    List.of(template), overrides.revisionOf(template).overrides(), interpreter));
        } catch (InterpreterException | RenderException unknown) {
            return "";
        }
    }

    /** Null if it is not staged. A reader who may not see the policy still has the record. */
    Explanation.@Nullable Rollout explain(Outcome outcome, Fleet fleet) {
        Unstructured template = outcome.template();
        Optional<RolloutRecord.State> state = stateOf(template);
        Binding binding = outcome.binding();
        if (binding == null || (state.isEmpty() && policyOf(template).isEmpty())) {
            return null;
        }
        Optional<Condition> rolledOut = Condition.find(binding.status().conditions(), BindingStatus.ROLLED_OUT);
        var revisions = new TreeMap<String, Integer>();
        state.map(Stages::revisions)
                .ifPresent(numbers -> binding.spec()
                        .deliveredTo()
                        .forEach(name -> fleet.cluster(name)
                                .ifPresent(cluster -> revisions.put(name, numbers.applyAsInt(cluster)))));
        return new Explanation.Rollout(
                policyOf(template)
                        .map(RolloutPolicy::key)
                        .or(() -> state.map(RolloutRecord.State::policy))
                        .orElseThrow(),
                rolledOut.map(Condition::reason).orElse(""),
                rolledOut.map(Condition::message).orElse(""),
                stagesOf(outcome, fleet),
                evidenceFor(template.gvk()),
                revisions);
    }

    private String evidenceFor(Gvk kind) {
        if (Stages.followsDependants(kind)) {
            return "the workloads there that depend on it are healthy";
        }
        return interpreter.source(kind, Operation.HEALTH).isPresent()
                ? "it is healthy at the new revision"
                : "it is applied: its kind has no notion of health, beyond standard conditions if it reports any";
    }
}
