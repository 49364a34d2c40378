package dev.flotilla.server;

import dev.flotilla.gateway.grant.GrantController;
import dev.flotilla.gateway.grant.Grants;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The members' side of the gateway. While that is off, these beans are absent, and nothing is watched or written. */
@Configuration(proxyBeanMethods = false)
final class GrantConfiguration {
    @Bean
    @Nullable
    Grants grants(
            FlotillaProperties properties,
            HubConnection hub,
            InformerRegistry registry,
            Works works,
            InstantSource clock) {
        return properties.gateway().enabled() ? new Grants(hub.server(), registry, works, clock) : null;
    }

    @Bean
    @Nullable
    GrantController grantController(
            Optional<Grants> grants,
            Clusters clusters,
            Works works,
            Templates templates,
            Events events,
            InstantSource clock,
            Dispatcher dispatcher) {
        return grants.map(
                        present -> new GrantController(present, clusters, works, templates, events, clock, dispatcher))
                .orElse(null);
    }
}
