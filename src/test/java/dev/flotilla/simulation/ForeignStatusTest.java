package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.Request;
import org.junit.jupiter.api.Test;

class ForeignStatusTest {
    @Test
    void aWorkStatusThatAnotherWriterGotWrongIsPutRight() {
        var world = new World(1, null);
        var hub = new MemoryServer(world.hub);
        hub.create(Kinds.CLUSTER, Manifests.cluster("east", "gold"));
        hub.create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped("shop")));
        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, false)) {
            simulation.settle();
            Key key = Trees.key(hub.list(Kinds.WORK, "").get(0));
            hub.send(Request.of(
                            Request.Verb.PATCH,
                            Kinds.WORK,
                            key,
                            Flow.tree("{status: {conditions: [{type: Applied, status: 'False'}]}}"))
                    .on("status"));
            assertThat(stored(hub, key).upToDate()).isFalse();
            simulation.settle();
            assertThat(stored(hub, key).upToDate()).isTrue();
        }
    }

    private static Work stored(MemoryServer hub, Key key) {
        return Json.read(hub.get(Kinds.WORK, key).orElseThrow(), Work.class);
    }
}
