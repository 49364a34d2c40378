package dev.flotilla.server;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.election.LeaderElection;
import dev.flotilla.member.Connector;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The process of {@code flotilla serve}. */
@Configuration(proxyBeanMethods = false)
@Import({
    ControlPlaneConfiguration.class,
    GrantConfiguration.class,
    RuntimeConfiguration.class,
    Installer.class,
    HubPreparation.class
})
final class ServeConfiguration {
    @Bean
    HubConnection hubConnection(
            Transport transport, Config kubeconfig, FlotillaProperties properties, InstantSource clock) {
        ApiServer hub = transport.connect(kubeconfig);
        return new HubConnection(hub, hub, LeaderElection.LEASE, properties, clock);
    }

    @Bean
    Connector connector(Transport transport, HubConnection hub, InstantSource clock, MeterRegistry meters) {
        return (cluster, access) ->
                new GuardedApiServer(transport.connect(access.toConfig()), cluster, hub, clock, meters);
    }
}
