package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Tests that start from a Deployment and the ConfigMap that it mounts, settled on a fleet of east and west. */
abstract class SettledWorkload {
    /** The Deployment, and its policy. */
    static final Key WEB = new Key("default", "web");

    static final Key CONFIG = new Key("default", "config");

    final World world = new World(1, null);
    final MemoryServer hub = new MemoryServer(world.hub);
    final ObjectStore east = world.members.get("east");
    final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, true);
    private final UnexpectedErrors log = new UnexpectedErrors();
    private final String placement;

    SettledWorkload(String placement) {
        this.placement = placement;
    }

    @BeforeEach
    void settle() {
        List.of("east", "west").forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "web", placement));
        hub.patch(Kinds.POLICY, WEB, yaml("spec: {propagateDeps: true}"));
        hub.create(Manifests.CONFIG_MAP, Manifests.template(Manifests.CONFIG_MAP, CONFIG, "red", 1, 0, ""));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, 1, "config"));
        simulation.settle();
    }

    @AfterEach
    void stop() {
        simulation.close();
        log.close();
        log.requireNone();
    }
}
