package dev.flotilla.server;
import org.springframework.boot.context.properties.bind.Binder;
import java.time.InstantSource;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;


class InstallerTest {
    @Test
    void aHubThatServesNoAdmissionPoliciesIsRefused() {
        InstantSource clock = InstantSource.system();
        var hub = new HubConnection(new MemoryServer(new ObjectStore("hub", clock)),
                new Binder().bindOrCreate("flotilla", FlotillaProperties.class), clock);

        assertThat(new Installer(hub, null).obstacle()).contains("ValidatingAdmissionPolicy", "Kubernetes 1.30");
    }
}
