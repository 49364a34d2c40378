package dev.flotilla.server;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.delivery.Delivery;
import dev.flotilla.detector.Detector;
import dev.flotilla.feature.autoscaling.AutoscalingController;
import dev.flotilla.feature.cron.CronController;
import dev.flotilla.feature.failover.EvictionController;
import dev.flotilla.feature.failover.RebalancerController;
import dev.flotilla.feature.failover.TaintPolicyController;
import dev.flotilla.feature.quota.QuotaController;
import dev.flotilla.feature.remedy.RemedyController;
import dev.flotilla.feature.unsupported.UnsupportedController;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.member.Access;
import dev.flotilla.member.Members;
import dev.flotilla.render.BindingController;
import dev.flotilla.render.NamespaceController;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.WorkRenderer;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.scheduler.Scheduler;
import dev.flotilla.status.StatusController;
import java.util.function.BiFunction;

/** Every stage, wired to one hub. It has no thread, clock or connection of its own, so that a test can supply them. */
public final class ControlPlane implements AutoCloseable {
    private final Hub hub;
    private final Interpreters interpreters;
    private final ConfigManager configManager;

    private final Detector detector;
    private final OverrideIndex overrides = new OverrideIndex();
    private final BindingController works;
    private final Members members;
    private final Delivery delivery;
    private boolean hasLed;

    /** @param connector opens a connection to the member of that name */
    public ControlPlane(Hub hub, FlotillaProperties properties, BiFunction<String, Access, ApiServer> connector) {
        this.hub = hub;
        interpreters = new Interpreters(
                key -> hub.templates()
                        .find(ObjectId.of(Kinds.SERVICE.gvk(), key))
                        .map(Unstructured::tree),
                hub.meters());
        configManager = new ConfigManager(hub, interpreters);
        var scheduler = new Scheduler(hub, new Placer(properties.enableEmptyWorkloadPropagation()));
        detector = new Detector(hub, interpreters, scheduler);
        hub.overrides().indexWith(change -> {
            if (change.after() == null) {
                overrides.remove(change.latest().key());
            } else {
                overrides.put(change.latest());
            }
        });
        var renderer = new WorkRenderer(interpreters, overrides);
        works = new BindingController(hub, renderer);
        members = new Members(hub, properties.members(), connector);
        delivery = new Delivery(hub, interpreters, members);
        var status = new StatusController(hub, interpreters);
        configManager.onChange(detector::reinterpret);
        configManager.onChange(works::reinterpret);
        configManager.onChange(delivery::reinterpret);
        configManager.onChange(status::reinterpret);

        // These need only their listeners, which keep them alive.
        new NamespaceController(hub, renderer);
        new EvictionController(hub, scheduler, properties.failover());
        new TaintPolicyController(hub);
        new RebalancerController(hub, scheduler);
        new QuotaController(hub, scheduler);
        new CronController(hub);
        new AutoscalingController(hub);
        new RemedyController(hub);
        new UnsupportedController(hub);
    }

    /** Starts filling the caches. Nothing is written until {@link #lead}. */
    public void start() {
        hub.registry().start();
        hub.templates().start();
    }

    /** Call it again and again with whether this process may write. The stages run only once the caches have synced. */
    public synchronized void lead(boolean mayWrite) {
        boolean leading = mayWrite && hub.registry().ready();
        if (leading == hub.dispatcher().leading()) {
            return;
        }
        if (leading) {
            configManager.reload();
            if (hasLed) {
                // Another leader may have come between, so what this one meant to write is worked out again.
                hub.bindingStatus().forget();
                hub.workStatus().forget();
                hub.registry().replay();
            }
            hasLed = true;
        }
        hub.dispatcher().lead(leading);
        if (leading) {
            detector.catchUp();
            works.catchUp();
            delivery.catchUp();
        }
    }

    public Hub hub() {
        return hub;
    }

    public Interpreters interpreters() {
        return interpreters;
    }

    public ConfigManager configManager() {
        return configManager;
    }

    public Detector detector() {
        return detector;
    }

    public OverrideIndex overrides() {
        return overrides;
    }

    public Members members() {
        return members;
    }

    public Delivery delivery() {
        return delivery;
    }

    @Override
    public void close() {
        hub.registry().stop();
        members.close();
        interpreters.close();
    }
}
