package dev.flotilla.feature.services;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.query.Slice;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the Works that carry a MultiClusterService's EndpointSlices to its consumers. They are labelled as Karmada's are. */
public final class ConsumerWorks {
    static final String NAMESPACE_LABEL = "multiclusterservice.karmada.io/namespace";
    static final String NAME_LABEL = "multiclusterservice.karmada.io/name";

    private final Works works;
    private final Index<Work, Key, Key> byService;

    public ConsumerWorks(Works works) {
        this.works = works;
        byService = works.index(work -> serviceOf(work).stream().toList());
    }

    static Optional<Key> serviceOf(Work work) {
        Meta metadata = work.metadata();
        return metadata.annotation(Relay.PROVIDER).isEmpty() || work.manifests().isEmpty()
                ? Optional.empty()
                : Optional.of(new Key(metadata.label(NAMESPACE_LABEL), metadata.label(NAME_LABEL)));
    }

    List<Work> of(Key service) {
        return works.peek(byService.get(service));
    }

    static Relay.Sent<Work> sent(Work work) {
        return new Relay.Sent<>(
                work.manifests().get(0).id().name(), work.metadata().annotation(Relay.PROVIDER), work);
    }

    /** New endpoints arrive before the old ones go. Returns what the hub refused. */
    List<String> carryOut(Key service, String consumer, List<Work> existing, Relay.Changes<Work> changes, Run run) {
        Map<String, Work> byName = existing.stream()
                .collect(Collectors.toMap(work -> sent(work).name(), work -> work, (one, other) -> one));
        var refusals = new ArrayList<String>();
        changes.wanted().forEach((name, manifest) -> {
            try {
                write(service, consumer, byName.get(name), manifest, run);
            } catch (ApiException refusal) {
                if (refusal.serverTrouble() || refusal.conflict()) {
                    throw refusal;
                }
                refusals.add("the hub refuses " + name + " for " + consumer + ": " + refusal.getMessage());
            }
        });
        changes.surplus().forEach(work -> withdraw(work, run));
        return refusals;
    }

    void withdraw(Work work, Run run) {
        if (!work.metadata().terminating()) {
            works.delete(work, run);
        }
    }

    private void write(Key service, String consumer, @Nullable Work existing, ObjectNode manifest, Run run) {
        ObjectId slice = ObjectId.of(manifest);
        if (existing == null) {
            String namespace = Names.executionNamespace(consumer);
            // A cache that lacks the last leader's Work would have a second one made, under another name.
            works.requireCaughtUp();
            var key = new Key(
                    namespace,
                    Names.work(
                            slice, name -> works.find(new Key(namespace, name)).isPresent()));
            Meta metadata = Meta.named(key)
                    .withLabel(Labels.WORK_ID, Names.derivedId("work", slice.identity(), consumer))
                    .withLabel(NAMESPACE_LABEL, service.namespace())
                    .withLabel(NAME_LABEL, service.name())
                    .withAnnotation(
                            Relay.PROVIDER,
                            manifest.at("/metadata/annotations")
                                    .path(Relay.PROVIDER)
                                    .asString(""))
                    .withFinalizer(Finalizers.WORK);
            works.create(new Work(metadata, holding(manifest, metadata), Work.Status.EMPTY), run);
        } else if (!existing.metadata().terminating()
                && !Slice.of(existing.manifests().get(0).tree()).equals(Slice.of(manifest))) {
            // One that is being deleted must go first; its deletion wakes the service.
            works.update(
                    existing,
                    existing.withSpec(
                            holding(manifest, existing.metadata().withLabel(Labels.WORK_ID, existing.permanentId()))),
                    run);
        }
    }

    private static Work.Spec holding(ObjectNode manifest, Meta work) {
        ObjectNode marked = manifest.deepCopy();
        marked.withObject("/metadata/labels")
                .put(Labels.MANAGED, "true")
                .put(Labels.WORK_ID, work.label(Labels.WORK_ID));
        marked.withObject("/metadata/annotations")
                .put(Annotations.WORK_NAMESPACE, work.namespace())
                .put(Annotations.WORK_NAME, work.name());
        Annotations.recordManagedKeys(marked);
        return new Work.Spec(new Work.Workload(List.of(Manifest.of(marked))), false, false);
    }
}
