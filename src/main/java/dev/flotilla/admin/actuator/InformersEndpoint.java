package dev.flotilla.admin.actuator;

import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** {@code /actuator/informers}: every informer in the registry. */
@Component
@Endpoint(id = "informers")
final class InformersEndpoint {
    record Report(boolean ready, List<Informer.State> informers) {}

    private final InformerRegistry registry;

    InformersEndpoint(InformerRegistry registry) {
        this.registry = registry;
    }

    @ReadOperation
    Report informers() {
        return new Report(registry.ready(), registry.states());
    }
}
