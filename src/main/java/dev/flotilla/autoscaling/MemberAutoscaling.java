package dev.flotilla.autoscaling;

import dev.flotilla.api.Document;
import dev.flotilla.api.Kinds;
import dev.flotilla.api.Meta;
import dev.flotilla.api.NotReadyException;
import dev.flotilla.api.ObjectId;
import dev.flotilla.kube.Change;
import dev.flotilla.kube.Hub;
import dev.flotilla.kube.Index;
import dev.flotilla.kube.WorkQueue;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/** Labels the targets of propagated HorizontalPodAutoscalers, and sets their replicas, as {@link Retention} decides. */
public final class MemberAutoscaling {
    private final Hub hub;
    private final Index<Document, String, ObjectId> autoscalersByTarget;
    private final WorkQueue<ObjectId> queue;

    /** Identities of the templates that have lost an autoscaler since they were last looked at. */
    private final Set<String> released = ConcurrentHashMap.newKeySet();

    public MemberAutoscaling(Hub hub) {
        this.hub = hub;
        autoscalersByTarget = hub.templates()
                .index(object -> Retention.targetOf(object).map(ObjectId::identity).stream()
                        .toList());
        queue = hub.dispatcher().queue("autoscaling", this::reconcile);
        hub.templates().onChange(this::onTemplate);
        hub.bindings()
                .onChange(change -> hub.templates()
                        .peek(change.latest().templateId())
                        .filter(template -> Retention.retains(template.metadata()))
                        .ifPresent(template -> queue.add(template.id(), change.lane())));
    }

    private void onTemplate(Change<Document> change) {
        Document object = change.latest();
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

    private void reconcile(ObjectId id) {
        boolean lostOne = released.contains(id.identity());
        // A template whose kind is not watched yet is woken by its arrival.
        hub.templates()
                .peek(id)
                .filter(template -> !template.metadata().terminating())
                .map(template -> label(template, lostOne))
                .filter(template -> template.gvk().equals(Kinds.DEPLOYMENT.gvk()))
                .ifPresent(this::followMembers);
        if (lostOne) {
            released.remove(id.identity());
        }
    }

    private Document label(Document template, boolean lostOne) {
        if (hub.templates().served(Retention.AUTOSCALER).isEmpty()) {
            return template;
        }
        if (!hub.templates().store(Retention.AUTOSCALER).synced()) {
            throw new NotReadyException("the autoscalers have not been listed");
        }
        List<Meta> autoscalers = autoscalersByTarget.get(template.id().identity()).stream()
                .flatMap(autoscaler -> hub.templates().peek(autoscaler).stream())
                .map(Document::metadata)
                .toList();
        Meta marks = Retention.marks(template.metadata(), autoscalers, lostOne);
        return marks.equals(template.metadata())
                ? template
                : hub.templates().store(template.gvk()).update(template, template.withMarks(marks));
    }

    private void followMembers(Document deployment) {
        hub.bindingOf(deployment.id())
                .flatMap(binding -> Retention.replicas(deployment, binding))
                .ifPresent(replicas -> {
                    ObjectNode resized = deployment.tree();
                    resized.withObjectProperty("spec").put("replicas", replicas);
                    hub.templates().store(deployment.gvk()).update(deployment, Document.of(resized));
                });
    }
}
