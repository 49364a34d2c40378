package dev.flotilla.simulation;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.plan.Delivery;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.Outcome;
import dev.flotilla.plan.Plan;
import dev.flotilla.plan.Planner;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.scheduler.Placer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that the product's own views of a settled hub agree with it. */
final class Agreement {
    private static final List<ResourceType> OWN_KINDS = List.of(
            Kinds.CLUSTER,
            Kinds.POLICY,
            Kinds.CLUSTER_POLICY,
            Kinds.OVERRIDE,
            Kinds.CLUSTER_OVERRIDE,
            Kinds.BINDING,
            Kinds.CLUSTER_BINDING,
            Kinds.WORK);

    private Agreement() {}

    static void checkCaches(World world, List<Replica> replicas) {
        Set<ApiObject> stored = Set.copyOf(objectsOf(world.hub, OWN_KINDS));
        Set<ApiObject> templates = Set.copyOf(objectsOf(world.hub, Manifests.SERVED));
        for (Replica replica : replicas) {
            var cached = new HashSet<Object>();
            for (Store<?> store : replica.beans.all(Store.class)) {
                cached.addAll(store.cached());
            }
            require(cached.equals(stored), "a cache differs from the hub", replica.name);
            require(
                    Set.copyOf(replica.beans.get(Templates.class).cached()).equals(templates),
                    "a cache of templates differs from the hub",
                    replica.name);
        }
    }

    /** A plan of the hub as it stands must change nothing. */
    static void checkPlan(World world) {
        Snapshot hub = snapshotOf(world);
        Plan plan = new Planner(new BuiltinInterpreter(), Scope.DEFAULT, new Placer(false)).plan(hub, world.instant());
        for (Outcome outcome : plan.outcomes()) {
            ObjectId id = outcome.template().id();
            require(
                    hub.templates().stream()
                            .anyMatch(template -> template.metadata()
                                    .equals(outcome.template().metadata())),
                    "plan changes a claim",
                    id);
            Optional<Binding> stored = hub.bindings().stream()
                    .filter(binding -> binding.templateId().equals(id))
                    .findFirst();
            Optional<Binding> planned = Optional.ofNullable(outcome.binding());
            require(
                    planned.map(Agreement::placement).equals(stored.map(Agreement::placement)),
                    "plan changes a binding from " + stored.map(Agreement::placement) + " to "
                            + planned.map(Agreement::placement),
                    id);
            Delivery delivery = plan.delivery(outcome);
            require(
                    delivery.fates().values().stream().noneMatch(Fate::leaves),
                    "plan removes a copy: " + delivery.fates(),
                    id);
            List<Work> works = hub.works().stream()
                    .filter(work -> work.holds(id.identity()))
                    .toList();
            require(
                    contents(plan.works(delivery)).equals(contents(works)),
                    "plan changes a Work: " + delivery.fates(),
                    id);
        }
    }

    static Snapshot snapshotOf(World world) {
        return Snapshot.of(objectsOf(
                world.hub,
                Stream.concat(OWN_KINDS.stream(), Manifests.SERVED.stream()).toList()));
    }

    private static List<Object> placement(Binding binding) {
        return List.of(
                binding.spec().shares(),
                binding.spec().holders(),
                Optional.ofNullable(binding.spec().placement()));
    }

    private static Map<Key, Work.Spec> contents(List<Work> works) {
        return works.stream().collect(Collectors.toMap(Work::key, Work::spec));
    }

    private static List<ApiObject> objectsOf(ObjectStore hub, List<ResourceType> types) {
        return types.stream()
                .flatMap(type -> hub.all(type).stream()
                        .<ApiObject>map(object -> Json.read(object.deepCopy(), Inputs.typeOf(type.gvk()))))
                .toList();
    }

    private static void require(boolean holds, String otherwise, Object subject) {
        if (!holds) {
            throw new AssertionError(subject + ": " + otherwise);
        }
    }
}
