package dev.flotilla.server;

import dev.flotilla.agent.AgentSettings;
import dev.flotilla.agent.AskedClearance;
import dev.flotilla.agent.LeaseRenewal;
import dev.flotilla.agent.PullMode;
import dev.flotilla.feature.hpa.MetricsAnswers;
import dev.flotilla.feature.services.EndpointAnswers;
import dev.flotilla.feature.services.SliceWatches;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.member.ClusterReporter;
import dev.flotilla.member.SelfRegistration;
import java.util.Optional;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Every controller of a pull member's agent. The {@link SelfRegistration} comes from outside too. */
@Configuration(proxyBeanMethods = false)
@Import({
    DeliveryConfiguration.class,
    AskedClearance.class,
    PullMode.class,
    ClusterReporter.class,
    LeaseRenewal.class,
    MetricsAnswers.class,
    SliceWatches.class,
    EndpointAnswers.class
})
public final class AgentConfiguration {
    @Bean
    AgentSettings agentSettings(SelfRegistration registration, FlotillaProperties properties) {
        return new AgentSettings(registration.name(), properties.clusterLeaseDuration());
    }

    /** An agent may not read the hub's Services, so a webhook's is found by its name in the member. */
    @Bean
    Interpreters.ServiceLookup services() {
        return service -> Optional.empty();
    }

    @Bean
    ConfigManager.KindsInUse kindsInUse(Works works) {
        return () -> works.cached().stream()
                .flatMap(work -> work.manifests().stream())
                .map(manifest -> manifest.id().gvk())
                .distinct()
                .toList();
    }
}
