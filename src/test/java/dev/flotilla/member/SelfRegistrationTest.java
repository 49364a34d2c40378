package dev.flotilla.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelfRegistrationTest {
    private static final Key EAST = Key.clusterScoped("east");

    private final ObjectStore store = new ObjectStore("hub", InstantSource.system());
    private final MemoryServer hub = new MemoryServer(store);
    private final SelfRegistration registration =
            new SelfRegistration("east", "alpha", "", List.of("a"), Map.of("env", "edge"));

    @Test
    void createsItsClusterAsDescribed() {
        assertThat(registration.objection(hub, "ours")).contains("no Cluster east");

        registration.register(hub, "ours");

        assertThat(store.find(Kinds.CLUSTER, EAST).get("spec"))
                .isEqualTo(Flow.tree("{id: ours, syncMode: Pull, provider: alpha, zones: [a]}"));
        assertThat(store.find(Kinds.CLUSTER, EAST).at("/metadata/labels")).isEqualTo(Flow.tree("{env: edge}"));
        assertThat(registration.objection(hub, "ours")).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        an invitation is taken up         | Pull | ''     | Pull | ''
        its own push Cluster is turned    | Push | ours   | Pull | ''
        another member's is left alone    | Push | theirs | Push | stands for another member
        also in pull mode                 | Pull | theirs | Pull | stands for another member
        """)
    void takesOnlyAClusterThatStandsForItsMember(
            String rule, String mode, String id, String modeAfter, String objection) {
        hub.create(
                Kinds.CLUSTER,
                Flow.tree("{metadata: {name: east}, spec: {syncMode: %s, id: '%s'}}".formatted(mode, id)));

        registration.register(hub, "ours");

        Cluster cluster = Json.read(store.find(Kinds.CLUSTER, EAST), Cluster.class);
        assertThat(cluster.spec().syncMode()).isEqualTo(modeAfter);
        assertThat(cluster.metadata().labels()).isEmpty();
        assertThat(cluster.spec().id()).isEqualTo(id.isEmpty() ? "ours" : id);
        assertThat(registration.objection(hub, "ours")).matches(objection.isEmpty() ? "" : ".*" + objection + ".*");
    }

    @Test
    void standsAsideOnceTheHubPushes() {
        registration.register(hub, "ours");
        hub.patch(Kinds.CLUSTER, EAST, Flow.tree("{spec: {syncMode: Push}}"));

        assertThat(registration.objection(hub, "ours")).contains("push mode");
    }
}
