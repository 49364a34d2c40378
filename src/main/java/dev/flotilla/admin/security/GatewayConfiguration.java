package dev.flotilla.admin.security;

import dev.flotilla.gateway.Authority;
import dev.flotilla.gateway.Gateway;
import dev.flotilla.gateway.grant.Grants;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.server.FlotillaProperties;
import dev.flotilla.server.HubConnection;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Starts the gateway, if it is on, along with the admin routes: like them, it needs the caches and the hub's reviews. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("flotilla.gateway.port")
class GatewayConfiguration {
    @Bean
    GatewayAuthority gatewayAuthority(HubConnection hub) {
        return new GatewayAuthority(hub.server());
    }

    @Bean
    Gateway.Fleet gatewayFleet(
            HubConnection hub, Config config, Clusters clusters, Templates templates, Grants grants) {
        return new Gateway.Fleet(hub.server(), config, clusters, templates, grants);
    }

    @Bean
    Gateway gateway(
            FlotillaProperties properties,
            Environment environment,
            Gateway.Fleet fleet,
            Authority authority,
            MeterRegistry meters) {
        return Gateway.start(
                properties.gateway(), environment.getProperty("server.address", "0.0.0.0"), fleet, authority, meters);
    }
}
