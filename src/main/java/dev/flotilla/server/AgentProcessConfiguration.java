package dev.flotilla.server;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.Connector;
import dev.flotilla.member.SelfRegistration;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The process of {@code flotilla agent}. */
@Configuration(proxyBeanMethods = false)
@Import({AgentConfiguration.class, RuntimeConfiguration.class, AgentPreparation.class, AgentMetrics.class})
final class AgentProcessConfiguration {
    record Kubeconfigs(Config hub, Config member) {}

    @Bean
    OwnMember ownMember(Transport transport, Kubeconfigs kubeconfigs) {
        return new OwnMember(transport, kubeconfigs.member());
    }

    /** The replicas elect in the member, so that the hub sees one write from an idle agent: its Lease. */
    @Bean
    HubConnection hubConnection(
            Transport transport,
            Kubeconfigs kubeconfigs,
            OwnMember member,
            SelfRegistration registration,
            FlotillaProperties properties,
            InstantSource clock) {
        var lease = new Key(Names.SYSTEM_NAMESPACE, "flotilla-agent-" + registration.name());
        return new HubConnection(transport.connect(kubeconfigs.hub()), member.server(), lease, properties, clock);
    }

    @Bean
    Connector connector(OwnMember member, HubConnection hub, InstantSource clock, MeterRegistry meters) {
        return (cluster, access) -> new GuardedApiServer(member.connect(), cluster, hub, clock, meters);
    }
}
