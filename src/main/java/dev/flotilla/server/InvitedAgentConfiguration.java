package dev.flotilla.server;

import dev.flotilla.enrolment.CredentialKeeper;
import dev.flotilla.enrolment.Invitation;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.server.AgentProcessConfiguration.HubKubeconfig;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The way to the hub of an agent that has an invitation in place of a kubeconfig. */
@Configuration(proxyBeanMethods = false)
final class InvitedAgentConfiguration {
    @Bean
    CredentialKeeper credentialKeeper(
            Invitation invitation, OwnMember member, Transport transport, InstantSource clock, MeterRegistry meters) {
        var keeper = new CredentialKeeper(invitation, member.server(), transport, clock);
        keeper.start(meters);
        return keeper;
    }

    @Bean
    HubKubeconfig hubKubeconfig(CredentialKeeper keeper) {
        return new HubKubeconfig(keeper.hubConfig());
    }
}
