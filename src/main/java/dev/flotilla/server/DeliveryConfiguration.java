package dev.flotilla.server;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.delivery.MemberAgents;
import dev.flotilla.delivery.Repairs;
import dev.flotilla.delivery.WorkApplier;
import dev.flotilla.delivery.WorkFinalizer;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Queries;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Workers;
import dev.flotilla.member.Connector;
import dev.flotilla.member.MemberSettings;
import dev.flotilla.member.Observations;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * What it takes to deliver Works to members, and no more: the hub's process and an agent's both build on it.
 * The hub's {@link ApiServer}, the {@link Connector}, the clock, the {@link Workers}, the meters and the properties come
 * from outside.
 */
@Configuration(proxyBeanMethods = false)
@Import({
    ControlPlane.class,
    InformerRegistry.class,
    Events.class,
    Clusters.class,
    Works.class,
    Queries.class,
    ConfigManager.class,
    Observations.class,
    Repairs.class,
    WorkApplier.class,
    WorkFinalizer.class,
    MemberAgents.class
})
public final class DeliveryConfiguration {
    @Bean
    Dispatcher dispatcher(InstantSource clock, Workers workers, MeterRegistry meters, FlotillaProperties properties) {
        return new Dispatcher(clock, workers, meters, properties.hubWorkers());
    }

    @Bean
    MemberSettings memberSettings(FlotillaProperties properties) {
        return properties.members();
    }

    @Bean
    Store<Customization> customizations(ApiServer hub, InformerRegistry registry) {
        return new Store<>(hub, registry, Customization.class, Kinds.CUSTOMIZATION);
    }

    @Bean
    Interpreters interpreters(Interpreters.ServiceLookup services, MeterRegistry meters) {
        return new Interpreters(services, meters);
    }
}
