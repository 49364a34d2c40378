package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks a settled fleet against a fresh evaluation of what its users wrote. */
final class Convergence {
    private final World world;
    private final ObjectStore hub;
    private final List<ObjectNode> clusters;
    private final List<ObjectNode> policies;

    private Convergence(World world) {
        this.world = world;
        this.hub = world.hub;
        this.clusters = hub.all(Kinds.CLUSTER);
        this.policies = Intent.policies(hub);
    }

    static void check(World world) {
        var convergence = new Convergence(world);
        convergence.checkNothingLingers();
        Manifests.TEMPLATES.forEach(type -> world.hub.all(type).forEach(convergence::checkTemplate));
        convergence.checkNamespaces();
        convergence.checkNoOrphans();
        Truth.check(world);
    }

    private void checkNothingLingers() {
        Stream.of(
                        Kinds.CLUSTER,
                        Kinds.POLICY,
                        Kinds.CLUSTER_POLICY,
                        Kinds.BINDING,
                        Kinds.CLUSTER_BINDING,
                        Kinds.NAMESPACE)
                .flatMap(type -> hub.all(type).stream())
                .forEach(object -> require(Trees.alive(object), "a deletion never ends", object));
        for (ObjectNode namespace : hub.all(Kinds.NAMESPACE)) {
            String cluster = Names.clusterOf(Trees.name(namespace));
            // A restore can take a Cluster back to before it had its finalizer.
            require(
                    cluster.isEmpty() || world.restored || names(each -> true).contains(cluster),
                    "an execution namespace is an orphan",
                    namespace);
        }
        clusters.forEach(cluster -> require(
                Trees.holds(cluster, "Ready")
                        && !Trees.each(cluster.at("/spec/taints"), "effect").contains("NoSchedule"),
                "a healthy cluster is not usable",
                cluster));
    }

    private void checkTemplate(ObjectNode template) {
        List<ObjectNode> selecting = policies.stream()
                .filter(policy -> Intent.selects(policy, template))
                .toList();
        Optional<Key> claim = Intent.claimOn(template);
        Optional<ObjectNode> holder = selecting.stream()
                .filter(policy -> claim.equals(Optional.of(Trees.key(policy))))
                .findFirst();
        require(selecting.isEmpty() ? claim.isEmpty() : holder.isPresent(), "a match was lost", template);
        holder.ifPresent(policy -> require(
                selecting.stream().noneMatch(other -> Intent.preempts(other, policy, template)),
                "a claim is not preempted",
                template));
        // A lazy policy that has not placed the template yet holds it in name only.
        holder = holder.filter(policy -> !Intent.isLazy(policy)
                || Trees.annotation(template, Annotations.DEFERRED_DIGEST).isEmpty());
        ObjectNode binding = bindingOf(template);
        SortedSet<String> needed = neededBy(template);
        if (binding == null) {
            require(holder.isEmpty() && needed.isEmpty(), "a binding is missing", template);
            return;
        }
        require(Intent.binds(binding, template), "a binding is its predecessor's", binding);
        require(
                Intent.claimOn(binding).equals(holder.map(Trees::key)),
                "a binding has another claim than its template",
                binding);
        require(
                binding.at("/status/schedulerObservedGeneration").equals(binding.at("/metadata/generation")),
                "a generation is not acknowledged",
                binding);
        holder.ifPresent(policy -> checkPlacement(template, Intent.isLazy(policy) ? binding : policy, binding));
        var required = new TreeSet<String>();
        binding.at("/spec/requiredBy").forEach(parent -> required.addAll(Trees.each(parent.path("clusters"), "name")));
        require(required.containsAll(needed), "a dependency does not follow its workload", binding);
        required.removeAll(needed);
        require(
                required.stream().allMatch(cluster -> mayBeNeededIn(cluster, template)),
                "a dependency outlasts its workload",
                binding);
        // With no policy and no workload behind it, a binding keeps what it has and delivers nothing new.
        if (holder.isPresent() || !needed.isEmpty()) {
            checkCopies(template, binding);
        }
    }

    /** Whether a workload is held there at content that mounts it, or at content that the hub does not know. */
    private boolean mayBeNeededIn(String cluster, ObjectNode config) {
        return hub.all(Kinds.WORK).stream()
                .filter(work -> Intent.clusterOf(work).equals(cluster) && Intent.isWorkload(Intent.manifestOf(work)))
                .anyMatch(work -> {
                    ObjectNode workload = hub.find(Kinds.DEPLOYMENT, Trees.key(Intent.manifestOf(work)));
                    return Intent.mounts(Intent.manifestOf(work), config)
                            || !isApplied(work)
                            || isRollingOut(work)
                            || (workload != null && refers(workload, config));
                });
    }

    private boolean isRollingOut(ObjectNode work) {
        ObjectNode copy =
                world.members.get(Intent.clusterOf(work)).find(Kinds.DEPLOYMENT, Trees.key(Intent.manifestOf(work)));
        return copy != null
                && copy.at("/status/replicas").asInt(0) > 0
                && !copy.at("/status/observedGeneration").equals(copy.at("/metadata/generation"));
    }

    /** Whether a copy that is no longer asked for has a reason of its own to stay, or to keep its size. */
    private boolean mayStay(ObjectNode template, ObjectNode binding, ObjectNode cluster) {
        String name = Trees.name(cluster);
        ObjectNode copy = world.members.get(name).find(Manifests.typeOf(template), Trees.key(template));
        boolean surrounds = Intent.evicts(cluster)
                && !Intent.isWorkload(template)
                && hub.all(Kinds.WORK).stream()
                        .anyMatch(work -> Intent.clusterOf(work).equals(name)
                                && !Intent.manifestOf(work).get("kind").equals(template.get("kind"))
                                && List.of(Kinds.DEPLOYMENT, Manifests.WIDGET)
                                        .contains(Manifests.typeOf(Intent.manifestOf(work))));
        return Intent.isBound(copy) || surrounds || awaitsHealth(template, binding, name);
    }

    /** Whether a copy that serves may be waiting for another that does not. */
    private boolean awaitsHealth(ObjectNode template, ObjectNode binding, String cluster) {
        return isServing(template, cluster)
                && Intent.scheduled(binding).stream()
                        .anyMatch(other -> !other.equals(cluster)
                                && (!isServing(template, other) || isObstructed(template, binding)));
    }

    private boolean isServing(ObjectNode template, String cluster) {
        ObjectNode copy = world.members.get(cluster).find(Manifests.typeOf(template), Trees.key(template));
        if (copy == null || !Intent.isCopy(copy)) {
            return false;
        }
        return Intent.isWorkload(copy)
                ? Controllers.isRolledOut(copy)
                : !Manifests.typeOf(copy).equals(Kinds.CLAIM) || Intent.isBound(copy);
    }

    private static boolean isApplied(ObjectNode work) {
        return Trees.holds(work, "Applied")
                && work.at("/status/conditions")
                        .valueStream()
                        .anyMatch(condition ->
                                condition.path("observedGeneration").equals(work.at("/metadata/generation")));
    }

    /** A workload that no policy holds keeps its last references. */
    private boolean refers(ObjectNode workload, ObjectNode config) {
        ObjectNode binding = bindingOf(workload);
        if (binding == null || !binding.at("/spec/propagateDeps").asBoolean(false)) {
            return false;
        }
        return Intent.claimOn(binding).isPresent()
                ? Intent.mounts(workload, config)
                : Trees.annotation(binding, Annotations.DEPENDENCIES).contains('"' + Trees.name(config) + '"');
    }

    /** The clusters of the workloads that mount a ConfigMap. */
    private SortedSet<String> neededBy(ObjectNode template) {
        var needed = new TreeSet<String>();
        hub.all(Kinds.DEPLOYMENT).stream()
                .filter(workload -> refers(workload, template))
                .forEach(workload -> needed.addAll(Intent.holders(bindingOf(workload))));
        return needed;
    }

    private void checkPlacement(ObjectNode template, ObjectNode policy, ObjectNode binding) {
        JsonNode affinity = policy.at("/spec/placement/clusterAffinity");
        int replicas = template.at("/spec/replicas").asInt(0);
        require(
                binding.at("/spec/placement/clusterAffinity").equals(affinity)
                        && Intent.divides(binding, template) == Intent.divides(policy, template)
                        && binding.at("/spec/propagateDeps").asBoolean(false)
                                == policy.at("/spec/propagateDeps").asBoolean(false)
                        && Intent.spreads(binding) == Intent.spreads(policy)
                        && binding.at("/spec/suspension").equals(policy.at("/spec/suspension"))
                        && binding.at("/spec/replicas").asInt(0) == replicas,
                "a binding is behind its policy or template",
                binding);
        List<String> scheduled = Intent.scheduled(binding);
        require(names(cluster -> true).containsAll(scheduled), "a removed cluster is still scheduled", binding);
        List<String> fit = names(cluster -> Intent.admits(affinity, cluster)
                && !Intent.evicts(cluster)
                && (serves(Trees.name(cluster), template) || scheduled.contains(Trees.name(cluster))));
        if (Intent.evicting(binding).containsAll(fit)) {
            return;
        }
        require(Trees.holds(binding, "Scheduled"), "a binding that fits is not scheduled", binding);
        require(Collections.disjoint(scheduled, names(Intent::evicts)), "an eviction never starts", binding);
        if (!isObstructed(template, binding)) {
            require(
                    Intent.evicting(binding).stream().allMatch(from -> awaitsHealth(template, binding, from)),
                    "an eviction never ends",
                    binding);
        }
        if (Intent.divides(policy, template)) {
            int sum = binding.at("/spec/clusters")
                    .valueStream()
                    .mapToInt(target -> target.path("replicas").asInt(0))
                    .sum();
            require(sum == replicas, "the shares do not add up", binding);
        } else if (Intent.spreads(policy)) {
            require(scheduled.size() == 1 && fit.containsAll(scheduled), "a spread is not kept", binding);
        } else {
            var expected = new TreeSet<>(fit);
            expected.removeAll(Intent.evicting(binding));
            require(new TreeSet<>(scheduled).equals(expected), "a binding is not on the clusters that fit", binding);
        }
    }

    private boolean serves(String cluster, ObjectNode template) {
        return world.members.get(cluster).serves(Manifests.typeOf(template));
    }

    /** Whether a replacement may never be placed: its name is taken, its kind is not served, or writes are held. */
    private boolean isObstructed(ObjectNode template, ObjectNode binding) {
        return isHeldAnywhere(template, binding)
                || names(cluster -> true).stream().anyMatch(name -> {
                    ObjectNode object = world.members.get(name).find(Manifests.typeOf(template), Trees.key(template));
                    return (object != null && !Intent.isCopy(object))
                            || (Intent.scheduled(binding).contains(name) && !serves(name, template));
                });
    }

    private boolean isHeldAnywhere(ObjectNode template, ObjectNode binding) {
        return clusters.stream().anyMatch(cluster -> isHeld(template, binding, cluster));
    }

    /** A direct purge that is held holds every other cluster too. */
    private boolean isHeld(ObjectNode template, ObjectNode binding, ObjectNode cluster) {
        return Intent.suspends(binding, Trees.name(cluster))
                || Intent.failsToRender(hub, template, cluster)
                || (binding.at("/spec/failover/cluster").has("purgeMode") ? World.CLUSTERS : Intent.purging(binding))
                        .stream()
                                .anyMatch(name -> !worksOf(template, name).isEmpty() && Intent.suspends(binding, name));
    }

    private boolean isInUse(ObjectNode template, String cluster) {
        return Manifests.typeOf(template).equals(Kinds.CRD)
                && hub.all(Kinds.WORK).stream()
                        .anyMatch(work -> Intent.clusterOf(work).equals(cluster)
                                && Manifests.typeOf(Intent.manifestOf(work)).equals(Manifests.WIDGET));
    }

    private void checkCopies(ObjectNode template, ObjectNode binding) {
        int ready = 0;
        for (ObjectNode cluster : clusters) {
            String name = Trees.name(cluster);
            List<ObjectNode> works = worksOf(template, name);
            ObjectNode copy = world.members.get(name).find(Manifests.typeOf(template), Trees.key(template));
            works.stream()
                    .filter(Trees::alive)
                    .forEach(work -> require(
                            work.at("/spec/suspendDispatching").asBoolean() == Intent.suspends(binding, name),
                            "a Work is not suspended as asked",
                            work));
            if (isHeld(template, binding, cluster) || !serves(name, template)) {
                continue;
            }
            if (!Intent.holders(binding).contains(name)) {
                boolean unreplaced = clusters.stream()
                        .anyMatch(other -> Intent.holders(binding).contains(Trees.name(other))
                                && isHeld(template, binding, other));
                require(
                        works.isEmpty() || unreplaced || isInUse(template, name) || mayStay(template, binding, cluster),
                        "a Work is left in " + name,
                        binding);
            } else if (!Intent.evicting(binding).contains(name)) {
                require(works.size() == 1 && Trees.alive(works.get(0)), "there is not one Work in " + name, binding);
                require(copy != null, "a copy is missing in " + name, works.get(0));
                require(
                        Trees.holds(works.get(0), "Applied") == Intent.isCopy(copy),
                        "a Work is wrong about being applied",
                        works.get(0));
                if (Intent.isCopy(copy)) {
                    if (!isShrinking(template, binding, cluster, copy)) {
                        checkContent(hub, template, binding, cluster, copy);
                    }
                    ready += copy.at("/status/readyReplicas").asInt(0);
                }
            }
        }
        if (Intent.isWorkload(template)
                && Intent.evicting(binding).isEmpty()
                && !isHeldAnywhere(template, binding)
                && !Trees.holds(binding, "MoveWaiting")) {
            require(template.at("/status/readyReplicas").asInt(0) == ready, "status has not come back", template);
        }
    }

    private boolean isShrinking(ObjectNode template, ObjectNode binding, ObjectNode cluster, ObjectNode copy) {
        int index = Intent.scheduled(binding).indexOf(Trees.name(cluster));
        return index >= 0
                && Intent.divides(binding, template)
                && copy.at("/spec/replicas").asInt()
                        > binding.at("/spec/clusters")
                                .path(index)
                                .path("replicas")
                                .asInt(0)
                && awaitsHealth(template, binding, Trees.name(cluster));
    }

    static void checkContent(
            ObjectStore hub, ObjectNode template, ObjectNode binding, ObjectNode cluster, ObjectNode copy) {
        require(
                Intent.templateUid(copy).equals(Trees.uid(template))
                        && Trees.annotation(copy, Manifests.EDITION)
                                .equals(Trees.annotation(template, Manifests.EDITION))
                        && Trees.label(copy, Labels.MANAGED).equals("true")
                        && copy.path("data").equals(template.path("data"))
                        && copy.at("/spec/template").equals(template.at("/spec/template")),
                "a copy differs from its template",
                copy);
        if (Intent.isWorkload(template)) {
            int index = Intent.scheduled(binding).indexOf(Trees.name(cluster));
            // A template scaled to zero stops its copies even when no cluster fits and the shares stand still.
            int share = template.at("/spec/replicas").asInt() == 0
                    ? 0
                    : binding.at("/spec/clusters").path(index).path("replicas").asInt(0);
            require(copy.at("/spec/replicas").asInt() == share, "a copy does not have its share", copy);
        }
        Map.of("tuning", Kinds.OVERRIDE, "branding", Kinds.CLUSTER_OVERRIDE).forEach((name, type) -> {
            String expected = hub.all(type).stream()
                    .filter(override -> Intent.selects(override, template))
                    .map(override -> override.at("/spec/overrideRules/0"))
                    .filter(rule -> Intent.admits(rule.path("targetCluster"), cluster))
                    .map(rule -> rule.at("/overriders/annotationsOverrider/0/value")
                            .path(name)
                            .asString())
                    .findFirst()
                    .orElse("");
            require(Trees.annotation(copy, name).equals(expected), "a copy is not overridden as asked", copy);
        });
    }

    private void checkNamespaces() {
        ObjectNode namespace = hub.find(Kinds.NAMESPACE, Key.clusterScoped("shop"));
        if (namespace != null) {
            for (String cluster : names(each -> true)) {
                require(
                        Trees.alive(world.members.get(cluster).find(Kinds.NAMESPACE, Trees.key(namespace))),
                        "a namespace is missing in " + cluster,
                        namespace);
            }
        }
    }

    private void checkNoOrphans() {
        for (ObjectNode work : hub.all(Kinds.WORK)) {
            JsonNode manifest = Intent.manifestOf(work);
            ObjectNode template = hub.find(Manifests.typeOf(manifest), Trees.key(manifest));
            ObjectNode binding = template == null ? null : bindingOf(template);
            // A recreated template's binding also holds its predecessor's copies.
            require(
                    template != null
                            && (Trees.uid(template).equals(Intent.templateUid(manifest))
                                    || (binding != null && isHeldAnywhere(template, binding)))
                            && (Manifests.typeOf(manifest).equals(Kinds.NAMESPACE)
                                    || binding != null
                                    || isInUse(template, Intent.clusterOf(work)))
                            && names(each -> true).contains(Intent.clusterOf(work)),
                    "a Work is an orphan",
                    work);
        }
        Stream.of(Kinds.BINDING, Kinds.CLUSTER_BINDING)
                .flatMap(type -> hub.all(type).stream())
                .forEach(binding -> {
                    JsonNode reference = binding.at("/spec/resource");
                    Key key = new Key(
                            Trees.key(binding).namespace(),
                            reference.path("name").asString());
                    require(hub.find(Manifests.typeOf(reference), key) != null, "a binding is an orphan", binding);
                });
        world.members.forEach((name, member) -> {
            if (names(each -> true).contains(name) || !wasRemovedWhileDown(name)) {
                Manifests.SERVED.stream()
                        .flatMap(type -> member.all(type).stream())
                        .filter(Intent::isCopy)
                        .forEach(copy ->
                                require(!worksOf(copy, name).isEmpty(), "a copy is an orphan in " + name, copy));
            }
        });
    }

    private boolean wasRemovedWhileDown(String cluster) {
        return hub.log(Kinds.CLUSTER).stream()
                .map(ObjectStore.Revision::after)
                .anyMatch(version -> version != null
                        && Trees.name(version).equals(cluster)
                        && Trees.terminating(version)
                        && !Trees.holds(version, "Ready"));
    }

    private ObjectNode bindingOf(ObjectNode template) {
        return hub.find(Intent.bindingType(template), Intent.bindingKey(template));
    }

    private List<ObjectNode> worksOf(ObjectNode object, String cluster) {
        return hub.all(Kinds.WORK).stream()
                .filter(work -> Intent.clusterOf(work).equals(cluster)
                        && Intent.manifestOf(work).get("kind").equals(object.get("kind"))
                        && Trees.key(Intent.manifestOf(work)).equals(Trees.key(object)))
                .toList();
    }

    private List<String> names(Predicate<ObjectNode> test) {
        return clusters.stream().filter(test).map(Trees::name).toList();
    }

    private static void require(boolean holds, String otherwise, JsonNode object) {
        if (!holds) {
            throw new AssertionError(otherwise + ": " + new String(Json.canonical(object), StandardCharsets.UTF_8));
        }
    }
}
