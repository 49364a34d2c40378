package dev.flotilla.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.kube.election.LeaderElection;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;

class InstallerTest {
    @Test
    void aHubThatServesNoAdmissionPoliciesIsRefused() {
        InstantSource clock = InstantSource.system();
        var server = new MemoryServer(new ObjectStore("hub", clock));
        var hub = new HubConnection(
                server,
                server,
                LeaderElection.LEASE,
                new Binder().bindOrCreate("flotilla", FlotillaProperties.class),
                clock);

        assertThat(new Installer(hub, null).obstacle()).contains("ValidatingAdmissionPolicy", "Kubernetes 1.30");
    }
}
