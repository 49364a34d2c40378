package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * A story of edits under a rollout policy, and under faults. No cluster may get an edition before its stage, which is
 * judged by what the members themselves have held and reported.
 */
final class RolloutHistory extends Story {
    private static final Key WEB = new Key("default", "web");
    private static final List<String> CONFIGS = List.of("one", "two");
    private static final String IMAGE = "/spec/template/spec/containers/0/image";
    private static final String CONFIG = "/spec/template/spec/volumes/0/configMap/name";
    private static final int DEADLINE = 20;

    /** The clusters in the order of their stages, one in each. */
    private final List<String> order = new ArrayList<>();

    /** The stage that needs an approval; negative if none does. */
    private final int guarded;

    private final Set<String> approved = new HashSet<>();
    private int edition = 1;
    private int requests;

    RolloutHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
        order.addAll(World.CLUSTERS);
        Collections.rotate(order, dice.below(order.size()));
        guarded = dice.below(3) - 1;
    }

    @Override
    void play() {
        setUp();
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        oracle.afterEachChange = this::requireStages;
        edit();
        for (int round = 4 + dice.below(16); round > 0; round--) {
            simulation.run(dice.below(150));
            Truth.checkMeanwhile(world, simulation.replicas);
            dice.pick(dice.percent(55) ? edits() : faults()).run();
        }
        simulation.heal();
        simulation.settle();
        requireItsDependency();

        ask("Resume");
        edit();
        for (int turn = 0; turn < 2; turn++) {
            simulation.settle();
            ask("Approve");
        }
        simulation.settle();
        assertThat(images())
                .as("images, once a sound edit has had its approval")
                .containsOnly("app:" + edition);
        assertThat(world.hub.all(Kinds.ROLLOUT_REQUEST)).isEmpty();
        assertThat(world.hub.all(Kinds.TEMPLATE_REVISION)).hasSizeLessThanOrEqualTo(10 + order.size());
        Convergence.check(world);
        Agreement.checkPlan(world);
        Truth.checkRemembered(world, simulation.replicas);

        failOnce();
        simulation.requireQuietRestart();
    }

    private void setUp() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        ObjectNode policy = Samples.policy(WEB.namespace(), Kinds.DEPLOYMENT, WEB.name(), "{}");
        policy.withObjectProperty("spec").put("propagateDeps", true);
        hub.create(Kinds.POLICY, policy);
        ObjectNode rollout = Manifests.named(WEB);
        rollout.putObject("spec")
                .put("progressDeadlineSeconds", DEADLINE)
                .putArray("resourceSelectors")
                .add(Manifests.selector(Kinds.DEPLOYMENT));
        for (int stage = 0; stage < 2; stage++) {
            rollout.withArray("/spec/stages")
                    .add(Samples.yaml(
                            "{name: %1$s, clusters: {clusterNames: [%1$s]}, approval: %2$s, soakSeconds: %3$d}",
                            order.get(stage), stage == guarded, dice.below(3) * 4));
        }
        hub.create(Kinds.ROLLOUT_POLICY, rollout);
        CONFIGS.forEach(name -> hub.create(
                Manifests.CONFIG_MAP,
                Manifests.template(Manifests.CONFIG_MAP, new Key(WEB.namespace(), name), "red", 1, 0, "")));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", edition, 2, CONFIGS.get(0)));
        simulation.settle();
        oracle.settled();
    }

    private List<Runnable> edits() {
        String member = dice.pick(order);
        return List.of(
                this::edit,
                () -> hub.patch(Kinds.DEPLOYMENT, WEB, Samples.yaml("spec: {replicas: %d}", 1 + dice.below(4))),
                () -> ask("Approve"),
                () -> ask("Approve"),
                () -> ask(dice.pick(List.of("Pause", "Resume", "Abort", "Retry"))),
                () -> {
                    world.meddledWith.add(member);
                    new MemoryServer(world.members.get(member)).delete(Kinds.DEPLOYMENT, WEB, "");
                },
                () -> dice.any(world.hub.all(Kinds.BINDING))
                        .ifPresent(binding -> hub.delete(Kinds.BINDING, Trees.key(binding), "")),
                () -> toggle(world.stalled, member));
    }

    private List<Runnable> faults() {
        return List.of(
                simulation::restart,
                simulation::elect,
                () -> simulation.network.writesUntilCrash = 1 + dice.below(6),
                () -> dice.any(simulation.watches()).ifPresent(simulation::stall),
                () -> simulation.starve(dice.pick(simulation.replicas)),
                () -> toggle(world.down, dice.pick(order)),
                () -> simulation.pass(Duration.ofSeconds(dice.below(25))));
    }

    private void toggle(Set<String> members, String member) {
        if (!members.remove(member)) {
            members.add(member);
        }
        world.note(() -> "down: " + world.down + ", nothing starts in: " + world.stalled);
    }

    private void edit() {
        int replicas =
                world.hub.find(Kinds.DEPLOYMENT, WEB).at("/spec/replicas").asInt();
        hub.patch(
                Kinds.DEPLOYMENT,
                WEB,
                Manifests.template(Kinds.DEPLOYMENT, WEB, "red", ++edition, replicas, dice.pick(CONFIGS)));
        world.note(() -> "USER writes edition " + edition);
    }

    /** As a person would: for the revision and the stage that the record shows. */
    private void ask(String action) {
        ObjectNode record = world.hub.all(Kinds.ROLLOUT_RECORD).get(0);
        int target = record.at("/spec/target").asInt();
        if (action.equals("Approve")) {
            if (!record.at("/spec/phase").asString().equals("AwaitingApproval")) {
                return;
            }
            String name = record.at("/spec/revisions")
                    .valueStream()
                    .filter(entry -> entry.path("number").asInt() == target)
                    .findFirst()
                    .orElseThrow()
                    .path("name")
                    .asString();
            approved.add(world.hub
                    .find(Kinds.TEMPLATE_REVISION, new Key(WEB.namespace(), name))
                    .at("/spec/versions/0" + IMAGE)
                    .asString());
        }
        world.note(() -> "USER asks to " + action + " revision " + target);
        hub.create(
                Kinds.ROLLOUT_REQUEST,
                Samples.yaml(
                        "{metadata: {namespace: %s, name: r%d}, spec: {record: %s, revision: %d, action: %s, stage: '%s', user: someone}}",
                        WEB.namespace(),
                        ++requests,
                        Trees.name(record),
                        target,
                        action,
                        record.at("/spec/stage").asString("")));
    }

    /** An edition that never turns healthy in the first stage is undone, and the template does not claim it. */
    private void failOnce() {
        String stable = "app:" + edition;
        world.stalled.add(order.get(0));
        edit();
        simulation.settle();
        ask("Approve");
        simulation.settle();
        assertThat(images()).as("images, after a failure").containsOnly(stable);
        world.stalled.clear();
        simulation.settle();
        requireItsDependency();
        assertThat(world.hub
                        .find(Kinds.DEPLOYMENT, WEB)
                        .at("/status/updatedReplicas")
                        .asInt(0))
                .isZero();
    }

    private List<String> images() {
        return order.stream()
                .map(name -> world.members
                        .get(name)
                        .find(Kinds.DEPLOYMENT, WEB)
                        .at(IMAGE)
                        .asString())
                .toList();
    }

    private void requireItsDependency() {
        for (ObjectStore member : world.members.values()) {
            String config = member.find(Kinds.DEPLOYMENT, WEB).at(CONFIG).asString();
            assertThat(member.find(Manifests.CONFIG_MAP, new Key(WEB.namespace(), config)))
                    .as("%s in %s", config, member.name())
                    .isNotNull();
        }
    }

    private void requireStages() {
        for (int stage = 0; stage < order.size(); stage++) {
            ObjectNode copy = world.members.get(order.get(stage)).find(Kinds.DEPLOYMENT, WEB);
            String image = copy == null ? "app:1" : copy.at(IMAGE).asString();
            if (image.equals("app:1")) {
                continue;
            }
            if (guarded >= 0 && stage >= guarded && !approved.contains(image)) {
                throw new AssertionError(order.get(stage) + " has " + image + ", which nobody has approved");
            }
            for (String earlier : order.subList(0, stage)) {
                if (!hasBeenHealthy(earlier, image)) {
                    throw new AssertionError(
                            order.get(stage) + " has " + image + " before " + earlier + " was healthy with it");
                }
            }
        }
    }

    private boolean hasBeenHealthy(String member, String image) {
        return world.members.get(member).log(Kinds.DEPLOYMENT).stream()
                .map(ObjectStore.Revision::after)
                .anyMatch(copy ->
                        copy != null && copy.at(IMAGE).asString().equals(image) && Controllers.isRolledOut(copy));
    }
}
