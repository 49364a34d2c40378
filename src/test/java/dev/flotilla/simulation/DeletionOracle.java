package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Request;
import dev.flotilla.recovery.Receipts;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Judges every change that the control plane makes to a member's object, by the hub's true history. */
final class DeletionOracle {
    private final World world;
    private final ObjectStore hub;

    /** The hub's version when the fleet had last settled, so that no cache is older. */
    private long settledAt;

    int deletions;

    /** A further check, for whenever the control plane has changed an object in a member. */
    Runnable afterEachChange = () -> {};

    /** The same for each version of a binding that it writes. */
    Consumer<ObjectNode> afterEachBinding = binding -> {};

    DeletionOracle(World world) {
        this.world = world;
        this.hub = world.hub;
    }

    void settled() {
        settledAt = hub.version();
    }

    void judge(ObjectStore member, Request request, ObjectNode object, Network.Reconcile reconcile) {
        if (world.membersOwn.contains(Trees.uid(object))) {
            throw new AssertionError("a member's own object was touched: " + request + " in " + member.name());
        }
        if (Trees.key(object).equals(Receipts.CONFIG_MAP)) {
            return;
        }
        afterEachChange.run();
        world.rollbacks.judge(member, request, object);
        if (request.verb() != Request.Verb.DELETE) {
            return;
        }
        deletions++;
        if (request.type().equals(Kinds.JOB)) {
            // A Job's copy also goes where it is wanted, to make room for the next run. JobStage counts what is run.
            return;
        }
        if (request.type().equals(Kinds.ENDPOINT_SLICE)
                && Trees.label(object, Labels.SLICE_MANAGER).equals(Labels.DISPATCHED_SLICE)) {
            // It has no template. ServicesHistory judges it by what its provider has.
            return;
        }
        List<Long> moments = Stream.concat(reconcile.reads().stream(), Stream.of(hub.version()))
                .toList();
        requireReason(member.name(), object, moments);
        long start = reconcile.membersAtStart().get(member.name());
        if (request.type().equals(Kinds.CRD)) {
            List<ObjectNode> lost =
                    thereSince(member, Manifests.WIDGET, start, each -> Trees.alive(each) || !Intent.isCopy(each));
            if (!lost.isEmpty()) {
                throw new AssertionError(
                        "a CRD was deleted, and with it " + Trees.key(lost.get(0)) + " in " + member.name());
            }
        }
        if (request.type().equals(Manifests.CONFIG_MAP) && !world.restored) {
            requireNoDependent(member, object, start);
        }
        if (request.type().equals(Kinds.NAMESPACE)) {
            Manifests.TEMPLATES.stream()
                    .flatMap(type -> thereSince(member, type, start, Trees::alive).stream())
                    .filter(inside -> Trees.key(inside).namespace().equals(Trees.name(object)))
                    .forEach(inside -> requireReason(member.name(), inside, moments));
        }
    }

    /** A deletion that was held up on its way may still land, but not on a copy that has been taken over since. */
    void judgeLate(ObjectStore member, ObjectNode copy) {
        ObjectNode work = hub.find(
                Kinds.WORK,
                new Key(
                        Trees.annotation(copy, Annotations.WORK_NAMESPACE),
                        Trees.annotation(copy, Annotations.WORK_NAME)));
        if (!world.restored
                && Trees.alive(work)
                && Trees.holds(work, "Applied")
                && Intent.templateUid(Intent.manifestOf(work)).equals(Intent.templateUid(copy))) {
            throw new AssertionError(
                    "a late deletion took " + Trees.key(copy) + " in " + member.name() + " from its new Work");
        }
    }

    void judgeEvictions(ObjectNode before, ObjectNode after, Network.Reconcile reconcile) {
        afterEachBinding.accept(after);
        for (JsonNode task : after.at("/spec/gracefulEvictionTasks")) {
            String cluster = task.path("fromCluster").asString();
            Instant down = reconcile.foundDown().getOrDefault(cluster, Instant.EPOCH);
            if (task.path("reason").asString().equals("ApplicationFailure")
                    && !Intent.evicting(before).contains(cluster)
                    && down.plus(Manifests.TOLERATION).isAfter(world.instant())) {
                throw new AssertionError(
                        "the outage of " + cluster + " was counted as ill health of " + Trees.key(after));
            }
        }
    }

    /** No running copy loses what it mounts, unless a user deleted that or never asked for it to follow. */
    private void requireNoDependent(ObjectStore member, ObjectNode config, long start) {
        ObjectNode template = hub.find(Manifests.CONFIG_MAP, Trees.key(config));
        boolean owed = Trees.alive(template)
                && Trees.uid(template).equals(Intent.templateUid(config))
                && everyPolicyEver(policy -> policy.at("/spec/propagateDeps").asBoolean(false));
        List<ObjectNode> mounting =
                thereSince(member, Kinds.DEPLOYMENT, start, each -> Intent.isCopy(each) && Intent.mounts(each, config));
        if (owed && !mounting.isEmpty()) {
            throw new AssertionError(Trees.key(mounting.get(0)) + " in " + member.name() + " lost " + Trees.key(config)
                    + ", which it mounts");
        }
    }

    /** The member's objects that have passed a test ever since that version. Later ones could not be known of. */
    private static List<ObjectNode> thereSince(
            ObjectStore member, ResourceType type, long version, Predicate<ObjectNode> test) {
        return member.at(type, version).values().stream()
                .filter(test)
                .filter(object -> member.log(type).stream()
                        .filter(revision ->
                                revision.version() > version && revision.key().equals(Trees.key(object)))
                        .allMatch(revision -> revision.after() != null && test.test(revision.after())))
                .toList();
    }

    private void requireReason(String cluster, ObjectNode copy, List<Long> moments) {
        String what = copy.path("kind").asString() + " " + Trees.key(copy) + " in " + cluster;
        if (!Intent.isCopy(copy) || isPreserved(copy)) {
            throw new AssertionError("a preserved object, or a member's own, was deleted: " + what);
        }
        if (Intent.isBound(copy) && moments.stream().allMatch(moment -> hasTemplate(copy, moment))) {
            throw new AssertionError("a bound claim was deleted although the hub has it: " + what);
        }
        if (moments.stream().allMatch(moment -> isWanted(cluster, copy, moment))) {
            throw new AssertionError("a copy was deleted while the hub wanted it: " + what);
        }
        if (moments.stream().allMatch(moment -> isAskedFor(cluster, copy, moment))) {
            throw new AssertionError("a copy was deleted for an edit that had been taken back: " + what);
        }
        ObjectNode template = hub.at(Manifests.typeOf(copy), settledAt).get(Trees.key(copy));
        if (!world.restored
                && template != null
                && Trees.uid(template).equals(Intent.templateUid(copy))
                && isPinned(cluster, template)) {
            throw new AssertionError("a copy was deleted although no user gave cause: " + what);
        }
    }

    private boolean hasTemplate(ObjectNode copy, long version) {
        ObjectNode template = hub.at(Manifests.typeOf(copy), version).get(Trees.key(copy));
        return Trees.alive(template) && Trees.uid(template).equals(Intent.templateUid(copy));
    }

    /** Whether every policy that may have placed a workload asks for its copies to be left behind. */
    private boolean isPreserved(ObjectNode copy) {
        return Intent.isWorkload(copy)
                && everyPolicyEver(
                        policy -> policy.at("/spec/preserveResourcesOnDeletion").asBoolean(false));
    }

    private boolean everyPolicyEver(Predicate<ObjectNode> test) {
        return Stream.of(Kinds.POLICY, Kinds.CLUSTER_POLICY)
                .flatMap(type -> hub.log(type).stream())
                .map(ObjectStore.Revision::after)
                .filter(Objects::nonNull)
                .allMatch(test);
    }

    /** Whether the policy that held the template at that version asked for the copy, whatever the binding said. */
    private boolean isAskedFor(String name, ObjectNode copy, long version) {
        ObjectNode template = hub.at(Manifests.typeOf(copy), version).get(Trees.key(copy));
        ObjectNode cluster = hub.at(Kinds.CLUSTER, version).get(Key.clusterScoped(name));
        if (!Trees.alive(template)
                || !Trees.uid(template).equals(Intent.templateUid(copy))
                || !Trees.alive(cluster)
                || !cluster.at("/spec/taints").isEmpty()
                || Manifests.typeOf(copy).equals(Manifests.WIDGET)) {
            return false;
        }
        ObjectNode binding = hub.at(Intent.bindingType(template), version).get(Intent.bindingKey(template));
        ObjectNode policy = Intent.claimOn(template)
                .map(key -> hub.at(key.namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY, version)
                        .get(key))
                .orElse(null);
        return Trees.alive(policy)
                && Intent.selects(policy, template)
                && !Intent.isLazy(policy)
                && Intent.copiesToAllThatFit(policy, template)
                && Intent.admits(policy.at("/spec/placement/clusterAffinity"), cluster)
                && (binding == null || !Intent.evicting(binding).contains(name))
                && everyPolicyEver(other -> !Intent.preempts(other, policy, template));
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
                : Intent.isGoverned(template);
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
                                                policy.at("/spec/propagateDeps").asBoolean(false)));
    }

    private boolean staysScheduled(String cluster, ObjectNode template, Predicate<ObjectNode> alsoRequired) {
        ResourceType type = Manifests.typeOf(template);
        ObjectNode binding = hub.at(Intent.bindingType(template), settledAt).get(Intent.bindingKey(template));
        if (binding == null
                || !Intent.scheduled(binding).contains(cluster)
                || !lasts(type, Trees.key(template), Trees::alive)
                || !(lasts(Intent.bindingType(template), Trees.key(binding), Trees::alive)
                        || lasts(type, Trees.key(template), Intent::isGoverned))
                || !lasts(
                        Kinds.CLUSTER, Key.clusterScoped(cluster), each -> Trees.alive(each) && !Intent.evicts(each))) {
            return false;
        }
        Stream<ObjectNode> policies = Stream.of(Kinds.POLICY, Kinds.CLUSTER_POLICY)
                .flatMap(this::versions)
                .filter(policy -> !lasts(type, Trees.key(template), each -> !Intent.selects(policy, each)));
        // Under a lazy policy, the binding still follows an older version.
        return Stream.concat(policies, Stream.of(binding))
                .allMatch(policy -> alsoRequired.test(policy)
                        && Intent.copiesToAllThatFit(policy, template)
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
