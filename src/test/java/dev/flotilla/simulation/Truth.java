package dev.flotilla.simulation;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.detector.Detection;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.state.Assessment;
import dev.flotilla.state.Evidence;
import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import dev.flotilla.state.WorkloadStates;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import tools.jackson.databind.node.ObjectNode;

/** Checks that "Settled" is never said of a workload whose copies differ from what is wanted. */
final class Truth {
    /** How often it was said, and so checked, in this JVM. */
    static final LongAdder JUDGED = new LongAdder();

    private Truth() {}

    /**
     * At any moment, as far as the hub can know. It has yet to hear of what members' own users do, of a restore, and of
     * an older copy that a standby writes when it takes over with caches that are behind.
     */
    static void checkMeanwhile(World world, List<Replica> replicas) {
        if (!world.restored && replicas.size() == 1) {
            assess(world).forEach((template, assessment) -> check(world, template, assessment, world.meddledWith));
        }
        for (Replica replica : replicas) {
            try {
                // What it remembers now must be right again by the end.
                replica.beans.get(WorkloadStates.class).all();
            } catch (NotReadyException stillReading) {
                world.note(() -> replica.name + " knows no states yet");
            }
        }
    }

    /** Once nothing more is written. */
    static void check(World world) {
        assess(world).forEach((template, assessment) -> check(world, template, assessment, Set.of()));
        checkNothingLags(world);
    }

    /** The converse: on a quiet fleet, no workload merely waits for a stage to get to it. */
    static void checkNothingLags(World world) {
        assess(world).forEach((template, assessment) -> {
            if (assessment.causes().stream().allMatch(cause -> cause.text().endsWith(" yet"))) {
                throw new AssertionError(template + " never settles: " + assessment);
            }
        });
    }

    /** Each replica's remembered states must be those that follow from the hub. */
    static void checkRemembered(World world, List<Replica> replicas) {
        Map<ObjectId, Assessment> fresh = assess(world);
        for (Replica replica : replicas) {
            for (Workload workload : replica.beans.get(WorkloadStates.class).all()) {
                if (!workload.assessment().equals(fresh.get(workload.template()))) {
                    throw new AssertionError(replica.name + " remembers " + workload.assessment() + " in place of "
                            + fresh.get(workload.template()));
                }
            }
        }
    }

    private static Map<ObjectId, Assessment> assess(World world) {
        Snapshot hub = Agreement.snapshotOf(world);
        var policies = new PolicyIndex();
        hub.policies().forEach(policies::put);
        var detection = new Detection(Scope.DEFAULT, policies, override -> true);
        var overrides = new OverrideIndex(List::of);
        hub.overrides().forEach(overrides::put);
        var assessments = new TreeMap<ObjectId, Assessment>();
        for (Binding binding : hub.bindings()) {
            ObjectId id = binding.templateId();
            Unstructured template = hub.templates().stream()
                    .filter(each -> each.id().equals(id))
                    .findFirst()
                    .orElse(null);
            assessments.put(
                    id,
                    Assessment.of(new Evidence(
                            binding,
                            template,
                            template == null ? null : detection.verdict(template),
                            hub.works().stream()
                                    .filter(work -> work.binding().equals(Optional.of(binding.key())))
                                    .toList(),
                            name -> hub.clusters().stream()
                                    .filter(cluster -> cluster.name().equals(name))
                                    .findFirst(),
                            Evidence.sourcesOf(template, overrides),
                            world.hub.all(Kinds.ROLLOUT_RECORD).stream()
                                    .filter(record -> Json.read(record.at("/spec/template"), ObjectId.class)
                                            .equals(id))
                                    .mapToInt(
                                            record -> record.at("/spec/target").asInt())
                                    .findFirst()
                                    .orElse(0),
                            new BuiltinInterpreter()
                                    .source(id.gvk(), Operation.HEALTH)
                                    .isPresent(),
                            world.instant())));
        }
        return assessments;
    }

    private static void check(World world, ObjectId id, Assessment assessment, Set<String> passedOver) {
        if (assessment.state() != State.SETTLED) {
            return;
        }
        JUDGED.increment();
        ResourceType type = Manifests.typeOf(Json.tree(id));
        ObjectNode template = world.hub.find(type, id.key());
        ObjectNode binding = world.hub.find(Intent.bindingType(template), Intent.bindingKey(template));
        for (ObjectNode cluster : world.hub.all(Kinds.CLUSTER)) {
            String name = Trees.name(cluster);
            ObjectNode copy = world.members.get(name).find(type, id.key());
            if (passedOver.contains(name) || !Intent.holders(binding).contains(name)) {
                continue;
            }
            try {
                if (copy == null
                        || !Intent.isCopy(copy)
                        || !Trees.holds(cluster, "Ready")
                        || Intent.failsToRender(world.hub, template, cluster)) {
                    throw new AssertionError("there is no copy that is known to be right");
                }
                Convergence.checkContent(world.hub, template, binding, cluster, copy);
            } catch (AssertionError differs) {
                throw new AssertionError(
                        id + " is called settled, but in " + name + " " + differs.getMessage(), differs);
            }
        }
    }
}
