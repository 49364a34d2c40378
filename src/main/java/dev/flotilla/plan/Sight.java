package dev.flotilla.plan;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.WorkRefusal;
import dev.flotilla.fate.Fate;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.state.Evidence;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How much of a hub a snapshot shows, and so what its workloads' states are judged on.
 *
 * @param live whether its bindings are a hub's, and are taken at their word as the list of workloads takes them
 * @param works whether it has the Works, and all that they are rendered from
 * @param policies whether it has every policy that may hold a template
 */
record Sight(boolean live, boolean works, boolean policies) {
    static final Sight HUB = new Sight(true, true, true);
    static final Sight FILES = new Sight(false, true, true);

    /** Empty for a template that is no workload. */
    Optional<Evidence> evidenceOf(Plan plan, Delivery delivery, Interpreter interpreter) {
        Outcome outcome = delivery.outcome();
        Unstructured template = outcome.template();
        List<Work> own = plan.snapshot().works().stream()
                .filter(work -> work.holds(template.id().identity())
                        && (outcome.everywhere() || work.binding().isPresent()))
                .toList();
        return plan.snapshot().bindings().stream()
                .filter(binding -> live
                        && binding.templateId().identity().equals(template.id().identity()))
                .findFirst()
                .or(() -> Optional.ofNullable(outcome.binding())
                        .map(binding -> asItWouldBeRecorded(binding, delivery, plan.now())))
                .or(() -> Optional.of(outcome)
                        .filter(Outcome::everywhere)
                        .map(ignored -> asItWouldBeRecorded(standIn(delivery), delivery, plan.now())))
                .filter(binding -> !binding.isFormerDependency() || !own.isEmpty())
                .map(binding -> new Evidence(
                        binding,
                        template,
                        policies ? outcome.detected().verdict() : null,
                        works
                                ? own.stream()
                                        .filter(work -> outcome.binding() == null
                                                || work.binding().isPresent())
                                        .toList()
                                : null,
                        plan.fleet()::cluster,
                        Evidence.sourcesOf(template, plan.overrides()),
                        plan.staged()
                                .stateOf(template)
                                .map(RolloutRecord.State::target)
                                .orElse(0),
                        interpreter
                                .source(binding.versions().get(0), Operation.HEALTH)
                                .isPresent(),
                        plan.now()));
    }

    /** A planned binding, with the conditions that a hub would give it for what cannot be done. */
    private static Binding asItWouldBeRecorded(Binding binding, Delivery delivery, Instant now) {
        List<Condition> conditions = binding.status().conditions();
        var failures = new TreeMap<String, String>();
        delivery.fates().forEach((cluster, fate) -> {
            if (fate instanceof Fate.Hold hold && hold.reason() == Fate.Reason.RENDER_FAILED) {
                failures.put(cluster, hold.detail());
            }
        });
        String refusal = delivery.outcome().refusal();
        if (!refusal.isEmpty()) {
            conditions = Condition.of(BindingStatus.UPDATE_REFUSED, true, "", refusal, now)
                    .setIn(conditions);
        } else if (!failures.isEmpty()) {
            conditions = WorkRefusal.of(false, failures).toCondition(now).setIn(conditions);
        }
        return binding.withStatus(binding.status().withConditions(conditions));
    }

    /** A Namespace goes to every cluster with no binding, as if another controller had made it one. */
    private static Binding standIn(Delivery delivery) {
        Unstructured namespace = delivery.outcome().template();
        return new Binding(
                Meta.named(namespace.key()).withLabel(Labels.BINDING_MANAGED_BY, Names.FIELD_MANAGER),
                BindingSpec.of(BindingSpec.Reference.to(namespace))
                        .withClusters(delivery.holders().stream()
                                .map(name -> new TargetCluster(name, 0))
                                .toList()),
                BindingStatus.EMPTY);
    }
}
