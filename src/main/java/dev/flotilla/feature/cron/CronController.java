package dev.flotilla.feature.cron;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Carries out each CronFederatedHPA's {@link Agenda}, and comes back for its next run. */
public final class CronController {
    private final Hub hub;
    private final Store<CronScaler> scalers;
    private final WorkQueue<Key> queue;

    public CronController(Hub hub) {
        this.hub = hub;
        scalers = hub.store(CronScaler.class, Kinds.CRON_SCALER);
        queue = hub.dispatcher().queue("cron", this::reconcile);
        scalers.onChange(change -> queue.add(change.latest().key(), change.lane()));
    }

    private void reconcile(Key key) {
        scalers.find(key).filter(scaler -> !scaler.metadata().terminating()).ifPresent(this::run);
    }

    private void run(CronScaler scaler) {
        var subject = Events.Subject.of(Kinds.CRON_SCALER, scaler);
        var agenda = new Agenda(scaler, hub.now());
        agenda.problems().forEach(problem -> hub.events().warning(subject, "StartRuleFailed", problem));
        Optional<String> failure = agenda.change().isEmpty() ? Optional.empty() : scale(scaler, agenda);
        failure.ifPresent(why -> hub.events().warning(subject, "ScaleFailed", why));
        scalers.updateStatus(scaler, new CronScaler(scaler.metadata(), scaler.spec(), agenda.statusAfter(failure)));
        agenda.nextRun()
                .ifPresent(time -> queue.addAfter(
                        scaler.key(), Duration.between(hub.clock().instant(), time), Lane.USER));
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
            hub.server()
                    .send(Request.of(Request.Verb.PATCH, type.get(), target.key(), patch)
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
        return hub.templates()
                .served(kind)
                .or(() -> {
                    // Just after a start, a kind that is not watched yet may well exist.
                    Discovery discovery = Discovery.read(hub.server());
                    if (discovery.inDoubt(kind.group())) {
                        throw new NotReadyException("the API of " + kind + " is unavailable");
                    }
                    return Optional.ofNullable(discovery.preferred().get(kind.groupKind()));
                })
                .map(Discovery.Served::type)
                .filter(ResourceType::namespaced);
    }
}
