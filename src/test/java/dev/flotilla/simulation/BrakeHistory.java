package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A story of one mistake under a deletion budget, and under faults, which is then approved or undone. */
final class BrakeHistory extends Story {
    private static final String SHOP = "shop";
    private static final Key POLICY = new Key(SHOP, "all");
    private static final Key BUDGET = Key.clusterScoped("default");
    private static final String EVERYWHERE = "{clusterAffinity: {labelSelector: {matchLabels: {tier: gold}}}}";

    /** Longer than the faults last, so that all of a mistake falls into one. */
    private static final Duration WINDOW = Duration.ofMinutes(30);

    /** @param undo null if it cannot be taken back */
    private record Mistake(String name, Runnable make, Runnable undo) {}

    private final int allowed;
    private final List<Key> maps;

    /** The UIDs of the copies before the mistake. */
    private Set<String> original = Set.of();

    private boolean worksDeletedByHand;
    private boolean faulted;

    BrakeHistory(long seed, List<String> trace) {
        super(seed, trace, 35);
        allowed = dice.below(3);
        maps = IntStream.range(0, 3 + dice.below(2))
                .mapToObj(number -> new Key(SHOP, "map" + number))
                .toList();
    }

    @Override
    void play() {
        setUp();
        Mistake mistake = dice.pick(mistakes());
        oracle.afterEachChange = this::requireWithinBudget;
        world.note(() -> "USER " + mistake.name());
        mistake.make().run();
        disturb();
        if (dice.percent(25)) {
            deleteWorksByHand();
            disturb();
        }
        requireWithinBudget();
        require(isTripped() || wasAbandoned(), "the budget does not say that it has tripped");
        if (isTripped()) {
            requireHeldForGood();
            resolve(mistake);
        }
    }

    private void setUp() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        createShop();
        if (dice.percent(50)) {
            // As on a hub that gets its first budget late, whose Namespaces own their Works.
            simulation.settle(Duration.ofSeconds(1));
        }
        hub.create(
                Kinds.DELETION_BUDGET,
                yaml(
                        "{metadata: {name: default}, spec: {maxDeletions: %d, windowSeconds: %d}}",
                        allowed, WINDOW.toSeconds()));
        simulation.settle();
        oracle.settled();
        original = copies();
        require(original.size() == World.CLUSTERS.size() * (maps.size() + 1), "the copies were not made");
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
    }

    private void createShop() {
        hub.create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped(SHOP)));
        ObjectNode policy = Samples.policy(SHOP, Manifests.CONFIG_MAP, "", EVERYWHERE);
        policy.withObject("/metadata").put("name", POLICY.name());
        policy.withObject("/spec/resourceSelectors/0").remove("name");
        hub.create(Kinds.POLICY, policy);
        createMaps();
    }

    private void createMaps() {
        maps.forEach(key ->
                hub.create(Manifests.CONFIG_MAP, Manifests.template(Manifests.CONFIG_MAP, key, "red", 1, 0, "")));
    }

    private List<Mistake> mistakes() {
        Key cluster = Key.clusterScoped(dice.pick(World.CLUSTERS));
        return List.of(
                new Mistake(
                        "deletes the templates",
                        () -> maps.forEach(key -> hub.delete(Manifests.CONFIG_MAP, key, "")),
                        this::createMaps),
                new Mistake(
                        "deletes the namespace",
                        () -> hub.delete(Kinds.NAMESPACE, Key.clusterScoped(SHOP), ""),
                        this::createShop),
                new Mistake("narrows the policy", () -> narrow("[east]"), () -> narrow("null")),
                new Mistake("relabels " + cluster, () -> label(cluster, "tin"), () -> label(cluster, "gold")),
                new Mistake("removes " + cluster, () -> hub.delete(Kinds.CLUSTER, cluster, ""), null));
    }

    private void narrow(String names) {
        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {placement: {clusterAffinity: {clusterNames: %s}}}", names));
    }

    private void label(Key cluster, String tier) {
        hub.patch(Kinds.CLUSTER, cluster, yaml("metadata: {labels: {tier: %s}}", tier));
    }

    private void deleteWorksByHand() {
        if (world.hub.all(Kinds.CLUSTER).stream().allMatch(Trees::alive)) {
            world.note(() -> "USER deletes the Works of the ConfigMaps");
            worksDeletedByHand = true;
            world.hub.all(Kinds.WORK).stream()
                    .filter(work ->
                            Intent.manifestOf(work).path("kind").asString().equals("ConfigMap"))
                    .forEach(work -> hub.delete(Kinds.WORK, Trees.key(work), ""));
        }
    }

    private void disturb() {
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        for (int round = dice.below(6); round > 0; round--) {
            faulted = true;
            simulation.run(dice.below(120));
            dice.pick(List.<Runnable>of(
                            simulation::restart,
                            simulation::elect,
                            () -> simulation.network.writesUntilCrash = 1 + dice.below(12),
                            () -> simulation.starve(dice.pick(simulation.replicas)),
                            () -> simulation.stall(dice.pick(simulation.watches()))))
                    .run();
        }
        simulation.heal();
        simulation.settle();
    }

    /** Neither the end of the window nor a restart lets anything more go, or writes anything. */
    private void requireHeldForGood() {
        Set<String> held = copies();
        long writes = simulation.network.writes;
        simulation.pass(WINDOW.plusMinutes(1));
        simulation.restart();
        simulation.settle();
        require(copies().equals(held) && isTripped(), "the brake did not stay on");
        require(simulation.network.writes == writes, "a held fleet was written to: " + simulation.network.lastWrite);
        for (String name : World.CLUSTERS) {
            require(
                    world.hub.find(Kinds.CLUSTER, Key.clusterScoped(name)) != null || wasAbandoned(),
                    name + " was removed while copies on it were held");
        }
        require(
                worksDeletedByHand || world.hub.all(Kinds.WORK).stream().allMatch(Trees::alive),
                "a held copy's Work is being deleted");
    }

    private void resolve(Mistake mistake) {
        if (mistake.undo() != null && dice.percent(50)) {
            Set<String> held = copies();
            world.note(() -> "USER takes it back");
            mistake.undo().run();
            disturb();
            require(copies().containsAll(held), "a held copy was not taken over in place");
        } else {
            oracle.afterEachChange = () -> {};
            // What waited behind the held copies is counted anew, and may need an approval of its own.
            for (int round = 0; round < 2 && isTripped(); round++) {
                world.note(() -> "USER approves");
                new HeldDeletions(hub).approve(new HeldDeletions.Filter("", ""));
                disturb();
            }
            require(lost() > allowed || wasAbandoned(), "approved copies were not deleted");
            boolean shopIsGone = world.hub.find(Kinds.NAMESPACE, Key.clusterScoped(SHOP)) == null;
            require(!shopIsGone || copies().isEmpty(), "something of a deleted namespace is left");
        }
        require(!isTripped(), "the brake is still on");
        if (!wasAbandoned()) {
            Convergence.check(world);
        }
    }

    private void requireWithinBudget() {
        require(lost() <= allowed, lost() + " copies went under a budget of " + allowed);
    }

    private long lost() {
        Set<String> left = copies();
        return original.stream().filter(uid -> !left.contains(uid)).count();
    }

    private Set<String> copies() {
        return world.members.values().stream()
                .flatMap(member -> Stream.concat(
                        member.all(Manifests.CONFIG_MAP).stream(),
                        Stream.ofNullable(member.find(Kinds.NAMESPACE, Key.clusterScoped(SHOP)))))
                .filter(Trees::alive)
                .map(Trees::uid)
                .collect(Collectors.toSet());
    }

    private boolean isTripped() {
        return Trees.holds(world.hub.find(Kinds.DELETION_BUDGET, BUDGET), "Tripped");
    }

    /** Whether faults made a cluster seem down, or run out of time, while it was being removed. Its copies then stay. */
    private boolean wasAbandoned() {
        if (!faulted) {
            return false;
        }
        return world.hub.log(Kinds.CLUSTER).stream()
                        .map(ObjectStore.Revision::after)
                        .anyMatch(cluster ->
                                cluster != null && Trees.terminating(cluster) && !Trees.holds(cluster, "Ready"))
                || world.members.values().stream()
                        .flatMap(member -> member.all(Manifests.CONFIG_MAP).stream())
                        .anyMatch(copy -> Trees.label(copy, Labels.LEFT_BEHIND).equals("stranded"));
    }
}
