package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.util.List;

/** A story of a member that edits a copy under one drift policy after another, while processes and requests fail. */
final class DriftHistory extends Story {
    private static final Key CONFIG = new Key("default", "config");
    private static final String MEMBER = World.CLUSTERS.get(0);

    DriftHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
    }

    @Override
    void play() {
        hub.create(Kinds.CLUSTER, Manifests.cluster(MEMBER, "gold"));
        hub.create(Kinds.POLICY, Samples.policy(CONFIG.namespace(), Manifests.CONFIG_MAP, CONFIG.name(), "{}"));
        hub.create(Manifests.CONFIG_MAP, Samples.configMap(CONFIG.namespace(), CONFIG.name(), "hub"));
        for (int round = 0; round < 3; round++) {
            driftUnder(dice.pick(List.of("action: Revert", "action: Report", "ignore: [/data/value]")));
        }
        simulation.requireQuietRestart();
    }

    private void driftUnder(String rule) {
        ObjectStore member = world.members.get(MEMBER);
        hub.delete(Kinds.DRIFT_POLICY, CONFIG, "");
        hub.create(
                Kinds.DRIFT_POLICY,
                Samples.yaml(
                        "{metadata: {namespace: default, name: config}, spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], %s}}",
                        rule));
        simulation.settle();

        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        // Few enough that the last repair's wait is shorter than the quiet that counts as settled.
        for (int edit = 1 + dice.below(2); edit > 0; edit--) {
            world.note(() -> "MEMBER edits the copy, under " + rule);
            new MemoryServer(member).patch(Manifests.CONFIG_MAP, CONFIG, Samples.yaml("data: {value: member}"));
            simulation.run(dice.below(60));
            dice.pick(List.<Runnable>of(
                            simulation::restart,
                            simulation::elect,
                            () -> simulation.starve(dice.pick(simulation.replicas))))
                    .run();
        }
        simulation.heal();
        simulation.settle();

        assertThat(member.find(Manifests.CONFIG_MAP, CONFIG).at("/data/value").asString())
                .as(rule)
                .isEqualTo(rule.contains("Revert") ? "hub" : "member");
        assertThat(world.hub
                        .all(Kinds.WORK)
                        .get(0)
                        .at("/status/manifestStatuses/0/drift")
                        .size())
                .as("reported fields, under " + rule)
                .isEqualTo(rule.contains("Report") ? 1 : 0);
    }
}
