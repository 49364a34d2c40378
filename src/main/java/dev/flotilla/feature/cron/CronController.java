package dev.flotilla.feature.cron;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Carries out each CronFederatedHPA's {@link Agenda}, and comes back for its next run. */
public final class CronController implements Controller {
    private final ApiServer hub;
    private final Templates templates;
    private final Events events;
    private final InstantSource clock;

    private final Store<CronScaler> scalers;
    private final WorkQueue<Key> queue;

    public CronController(
            ApiServer hub,
            Templates templates,
            Events events,
            InstantSource clock,
            InformerRegistry registry,
            Dispatcher dispatcher) {
        this.hub = hub;
        this.templates = templates;
        this.events = events;
        this.clock = clock;

        scalers = new Store<>(hub, registry, CronScaler.class, Kinds.CRON_SCALER);
        queue = dispatcher.queue("cron", this::reconcile);
    }

    @Override
    public void watch() {
        scalers.onChange(change -> queue.add(change.latest().key(), change.lane()));
    }

    private void reconcile(Key key, Run run) {
        scalers.find(key).filter(scaler -> !scaler.metadata().terminating()).ifPresent(scaler -> carryOut(scaler, run));
    }

    private void carryOut(CronScaler scaler, Run run) {
        var subject = Events.Subject.of(Kinds.CRON_SCALER, scaler);
        var agenda = new Agenda(scaler, Timestamps.now(clock));
        agenda.problems().forEach(problem -> events.warning(subject, "StartRuleFailed", problem));
        Optional<String> failure = agenda.change().isEmpty() ? Optional.empty() : scale(scaler, agenda);
        failure.ifPresent(why -> events.warning(subject, "ScaleFailed", why));
        scalers.updateStatus(
                scaler, new CronScaler(scaler.metadata(), scaler.spec(), agenda.statusAfter(failure)), run);
        agenda.nextRun()
                .ifPresent(time -> queue.addAfter(scaler.key(), Duration.between(clock.instant(), time), Lane.USER));
    }

    /** Returns why the target cannot be scaled. Passing trouble is thrown, so that the run stays due. */
    private Optional<String> scale(CronScaler scaler, Agenda agenda) {
        ObjectId target = scaler.spec().scaleTargetRef().in(scaler.key().namespace());
        Optional<ResourceType> type =
                agenda.targetsAutoscaler() ? Optional.of(Kinds.FEDERATED_HPA) : typeOf(target.gvk());
        if (type.isEmpty()) {
            return Optional.of("the hub serves no namespaced kind " + target.gvk());
        }
        ObjectNode patch = Json.object().set("spec", Json.tree(agenda.change()));
        try {
            hub.send(Request.of(Request.Verb.PATCH, type.get(), target.key(), patch)
                    .on(agenda.targetsAutoscaler() ? "" : "scale"));
            return Optional.empty();
        } catch (ApiException refusal) {
            if (refusal.serverTrouble() || refusal.conflict()) {
                throw refusal;
            }
            return Optional.of("cannot scale " + target + ": " + refusal.getMessage());
        }
    }

    private Optional<ResourceType> typeOf(Gvk kind) {
        return templates
                .served(kind)
                .or(() -> {
                    // Just after a start, a kind that is not watched yet may well exist.
                    Discovery discovery = Discovery.read(hub);
                    if (discovery.inDoubt(kind.group())) {
                        throw new NotReadyException("the API of " + kind + " is unavailable");
                    }
                    return Optional.ofNullable(discovery.preferred().get(kind.groupKind()));
                })
                .map(Discovery.Served::type)
                .filter(ResourceType::namespaced);
    }
}
