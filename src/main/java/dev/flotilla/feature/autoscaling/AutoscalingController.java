package dev.flotilla.feature.autoscaling;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/** Labels the targets of propagated HorizontalPodAutoscalers, and sets their replicas, as {@link Retention} decides. */
public final class AutoscalingController implements Controller {
    private final Templates templates;
    private final Bindings bindings;

    private final Index<Unstructured, String, ObjectId> autoscalersByTarget;
    private final WorkQueue<ObjectId> queue;

    /** Identities of the templates that have lost an autoscaler since they were last looked at. */
    private final Set<String> released = ConcurrentHashMap.newKeySet();

    public AutoscalingController(Templates templates, Bindings bindings, Dispatcher dispatcher) {
        this.templates = templates;
        this.bindings = bindings;

        autoscalersByTarget = templates.index(object ->
                Retention.targetOf(object).map(ObjectId::identity).stream().toList());
        queue = dispatcher.queue("autoscaling", this::reconcile);
    }

    @Override
    public void watch() {
        templates.onChange(this::onTemplate);
        bindings.onChange(change -> templates
                .peek(change.latest().templateId())
                .filter(template -> Retention.retains(template.metadata()))
                .ifPresent(template -> queue.add(template.id(), change.lane())));
    }

    private void onTemplate(Change<Unstructured> change) {
        Unstructured object = change.latest();
        if (object.gvk().equals(Retention.AUTOSCALER)) {
            Optional<ObjectId> target = Optional.ofNullable(change.after()).flatMap(Retention::targetOf);
            Optional.ofNullable(change.before())
                    .flatMap(Retention::targetOf)
                    .filter(former -> !target.equals(Optional.of(former)))
                    .ifPresent(former -> {
                        released.add(former.identity());
                        queue.add(former, change.lane());
                    });
            target.ifPresent(id -> queue.add(id, change.lane()));
        } else if (Retention.retains(object.metadata())
                || autoscalersByTarget.count(object.id().identity()) > 0) {
            queue.add(object.id(), change.lane());
        }
    }

    private void reconcile(ObjectId id, Run run) {
        boolean lostOne = released.contains(id.identity());
        // A template whose kind is not watched yet is woken by its arrival.
        templates
                .peek(id)
                .filter(template -> !template.metadata().terminating())
                .map(template -> label(template, lostOne, run))
                .filter(template -> template.gvk().equals(Kinds.DEPLOYMENT.gvk()))
                .ifPresent(deployment -> followMembers(deployment, run));
        if (lostOne) {
            released.remove(id.identity());
        }
    }

    private Unstructured label(Unstructured template, boolean lostOne, Run run) {
        if (templates.served(Retention.AUTOSCALER).isEmpty()) {
            return template;
        }
        if (!templates.store(Retention.AUTOSCALER).synced()) {
            throw new NotReadyException("the autoscalers have not been listed");
        }
        List<Meta> autoscalers = autoscalersByTarget.get(template.id().identity()).stream()
                .flatMap(autoscaler -> templates.peek(autoscaler).stream())
                .map(Unstructured::metadata)
                .toList();
        Meta wanted = Retention.labelled(template.metadata(), autoscalers, lostOne);
        return wanted.equals(template.metadata())
                ? template
                : templates.store(template.gvk()).update(template, template.withMetadata(wanted), run);
    }

    private void followMembers(Unstructured deployment, Run run) {
        bindings.of(deployment.id())
                .flatMap(binding -> Retention.replicas(deployment, binding))
                .ifPresent(replicas -> {
                    ObjectNode resized = deployment.tree();
                    resized.withObjectProperty("spec").put("replicas", replicas);
                    templates.store(deployment.gvk()).update(deployment, Unstructured.of(resized), run);
                });
    }
}
