package dev.flotilla.server;

import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.runtime.WorkerThreads;
import dev.flotilla.member.Connector;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The real world around the controllers: threads, the clock and connections. The fault test has its own instead. */
@Configuration(proxyBeanMethods = false)
@Import({ControlPlaneConfiguration.class, Transport.class, WorkerThreads.class, Installer.class, Supervisor.class})
final class RuntimeConfiguration {

    @Bean
    InstantSource clock() {
        return InstantSource.system();
    }

    @Bean
    HubConnection hubConnection(
            Transport transport, Config kubeconfig, FlotillaProperties properties, InstantSource clock) {
        return new HubConnection(transport.connect(kubeconfig), properties, clock);
    }

    @Bean(destroyMethod = "")
    ApiServer hub(HubConnection connection, InstantSource clock, MeterRegistry meters) {
        return new GuardedApiServer(connection.server(), Names.HUB, connection, clock, meters);
    }

    @Bean
    Connector connector(Transport transport, HubConnection hub, InstantSource clock, MeterRegistry meters) {
        return (cluster, access) ->
                new GuardedApiServer(transport.connect(access.toConfig()), cluster, hub, clock, meters);
    }
}
