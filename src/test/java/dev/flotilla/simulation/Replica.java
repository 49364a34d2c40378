package dev.flotilla.simulation;

import dev.flotilla.api.core.Scope;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.server.ControlPlane;
import dev.flotilla.server.FlotillaProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** One process of the real control plane, whose tasks and watches wait to be stepped. */
final class Replica {
    static final FlotillaProperties PROPERTIES = properties();
    static final MeterRegistry NO_METERS = new CompositeMeterRegistry();

    static {
        NO_METERS.config().meterFilter(MeterFilter.deny());
    }

    final String name;
    final List<Runnable> tasks = new ArrayList<>();
    final List<MemoryServer> connections = new ArrayList<>();
    final ControlPlane plane;
    final Dispatcher dispatcher;
    boolean holdsLease;

    Replica(String name, World world, Network network) {
        this.name = name;
        dispatcher = new Dispatcher(world, tasks::add, NO_METERS, PROPERTIES.hubWorkers(), PROPERTIES.memberWorkers());
        var hub = new Hub(network.connect(this, world.hub), dispatcher, world, NO_METERS, Scope.DEFAULT);
        plane = new ControlPlane(
                hub, PROPERTIES, (cluster, access) -> network.connect(this, world.members.get(cluster)));
        plane.start();
    }

    /** What the supervisor's timer does. */
    void tick() {
        plane.lead(holdsLease);
        dispatcher.tick();
    }

    /** Binds as {@code serve} does, with waits short enough to run out within a history. */
    private static FlotillaProperties properties() {
        var source = new MapConfigurationPropertySource(Map.of(
                "flotilla.cluster-status-update-frequency", "15s",
                "flotilla.cluster-failure-threshold", "4s",
                "flotilla.cluster-success-threshold", "4s",
                "flotilla.graceful-eviction-timeout", "20s"));
        return new Binder(source).bindOrCreate("flotilla", FlotillaProperties.class);
    }
}
