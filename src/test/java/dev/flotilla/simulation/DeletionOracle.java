package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Request;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Judges every change that the control plane makes to a member's object, by the hub's true history. */
final class DeletionOracle {
    private final World world;
    private final ObjectStore hub;

    /** The hub's version when the fleet had last settled, so that no cache is older. */
    private long settledAt;

    int deletions;

    DeletionOracle(World world) {
        this.world = world;
        this.hub = world.hub;
    }

    void settled() {
        settledAt = hub.version();
    }

    /** @param reads the hub's versions at the reads that the same reconcile has made of it */
    void judge(ObjectStore member, Request request, ObjectNode object, List<Long> reads) {
        if (world.membersOwn.contains(Trees.uid(object))) {
            throw new AssertionError("a member's own object was touched: " + request + " in " + member.name());
        }
        if (request.verb() != Request.Verb.DELETE) {
            return;
        }
        deletions++;

        List<Long> moments =
                Stream.concat(reads.stream(), Stream.of(hub.version())).toList();
        requireReason(member.name(), object, moments);
        if (request.type().equals(Kinds.NAMESPACE)) {
            Manifests.TEMPLATES.stream()
                    .flatMap(type -> member.all(type).stream())
                    .filter(inside -> Trees.key(inside).namespace().equals(Trees.name(object))
                            && !world.membersOwn.contains(Trees.uid(inside)))
                    .forEach(inside -> requireReason(member.name(), inside, moments));
        }
    }

    private void requireReason(String cluster, ObjectNode copy, List<Long> moments) {
        String what = copy.path("kind").asString() + " " + Trees.key(copy) + " in " + cluster;
        if (!Intent.isCopy(copy) || isPreserved(copy)) {
            throw new AssertionError("a preserved object was deleted: " + what);
        }
        if (moments.stream().allMatch(moment -> isWanted(cluster, copy, moment))) {
            throw new AssertionError("a copy was deleted while the hub wanted it: " + what);
        }
        ObjectNode template = hub.at(Manifests.typeOf(copy), settledAt).get(Trees.key(copy));
        if (template != null && Trees.uid(template).equals(Intent.templateUid(copy)) && isPinned(cluster, template)) {
            throw new AssertionError("a copy was deleted although no user gave cause: " + what);
        }
    }

    /** Whether every policy that may have placed a workload asks for its copies to be left behind. */
    private boolean isPreserved(ObjectNode copy) {
        return copy.path("kind").asString().equals("Deployment")
                && Stream.of(Kinds.POLICY, Kinds.CLUSTER_POLICY)
                        .flatMap(type -> hub.log(type).stream())
                        .map(ObjectStore.Revision::after)
                        .filter(Objects::nonNull)
                        .allMatch(policy ->
                                policy.at("/spec/preserveResourcesOnDeletion").asBoolean(false));
    }

    /** Whether the hub's objects asked for the copy at that version. */
    private boolean isWanted(String cluster, ObjectNode copy, long version) {
        ResourceType type = Manifests.typeOf(copy);
        ObjectNode template = hub.at(type, version).get(Trees.key(copy));
        if (!Trees.alive(hub.at(Kinds.CLUSTER, version).get(Key.clusterScoped(cluster)))
                || !Trees.alive(template)
                || !Trees.uid(template).equals(Intent.templateUid(copy))) {
            return false;
        }
        if (type.equals(Kinds.NAMESPACE)) {
            return true;
        }
        ObjectNode binding = hub.at(Intent.bindingType(template), version).get(Intent.bindingKey(template));
        return Intent.binds(binding, template)
                ? Intent.holders(binding).contains(cluster)
                : Intent.claimOn(template).isPresent();
    }

    /**
     * Whether no mix of the versions that users have written since the fleet settled lets the copy go. This holds the
     * bindings themselves to account, however stale the caches were that they were decided on.
     */
    private boolean isPinned(String cluster, ObjectNode template) {
        if (staysScheduled(cluster, template, policy -> true)) {
            return true;
        }
        return lasts(Manifests.typeOf(template), Trees.key(template), Trees::alive)
                && lasts(Intent.bindingType(template), Intent.bindingKey(template), Trees::alive)
                && hub.at(Kinds.DEPLOYMENT, settledAt).values().stream()
                        .anyMatch(parent -> Intent.claimOn(parent).isPresent()
                                && lasts(Kinds.DEPLOYMENT, Trees.key(parent), each -> Intent.mounts(each, template))
                                && staysScheduled(
                                        cluster,
                                        parent,
                                        policy ->
                                                policy.at("/spec/propagateDeps").asBoolean()));
    }

    private boolean staysScheduled(String cluster, ObjectNode template, Predicate<ObjectNode> alsoRequired) {
        ResourceType type = Manifests.typeOf(template);
        ObjectNode binding = hub.at(Intent.bindingType(template), settledAt).get(Intent.bindingKey(template));
        if (binding == null
                || !Intent.scheduled(binding).contains(cluster)
                || !lasts(type, Trees.key(template), Trees::alive)
                || !(lasts(Intent.bindingType(template), Trees.key(binding), Trees::alive)
                        || lasts(
                                type,
                                Trees.key(template),
                                each -> Intent.claimOn(each).isPresent()))
                || !lasts(
                        Kinds.CLUSTER, Key.clusterScoped(cluster), each -> Trees.alive(each) && !Intent.evicts(each))) {
            return false;
        }
        return Stream.of(Kinds.POLICY, Kinds.CLUSTER_POLICY)
                .flatMap(this::versions)
                .filter(policy -> !lasts(type, Trees.key(template), each -> !Intent.selects(policy, each)))
                .allMatch(policy -> alsoRequired.test(policy)
                        && !Intent.divides(policy, template)
                        && lasts(
                                Kinds.CLUSTER,
                                Key.clusterScoped(cluster),
                                each -> Intent.admits(policy.at("/spec/placement/clusterAffinity"), each)));
    }

    /** Whether an object has existed, and passed a test, ever since the fleet settled. */
    private boolean lasts(ResourceType type, Key key, Predicate<ObjectNode> test) {
        return Stream.concat(
                        Stream.of(hub.at(type, settledAt).get(key)),
                        hub.log(type).stream()
                                .filter(revision -> revision.version() > settledAt
                                        && revision.key().equals(key))
                                .map(ObjectStore.Revision::after))
                .allMatch(version -> version != null && test.test(version));
    }

    private Stream<ObjectNode> versions(ResourceType type) {
        return Stream.concat(
                hub.at(type, settledAt).values().stream(),
                hub.log(type).stream()
                        .filter(revision -> revision.version() > settledAt && revision.after() != null)
                        .map(ObjectStore.Revision::after));
    }
}
