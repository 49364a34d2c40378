package dev.flotilla.feature.services;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.query.Slice;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Keeps on the hub the EndpointSlices of each exported Service, from the clusters that its ServiceExport is sent to. */
public final class ExportController implements Controller {
    private final Templates templates;
    private final Works works;
    private final Clusters clusters;
    private final Providers providers;
    private final Events events;
    private final WorkQueue<Key> queue;

    public ExportController(
            Templates templates,
            Works works,
            Clusters clusters,
            Providers providers,
            Events events,
            Dispatcher dispatcher) {
        this.templates = templates;
        this.works = works;
        this.clusters = clusters;
        this.providers = providers;
        this.events = events;
        queue = dispatcher.queue("service-export", this::reconcile);
    }

    @Override
    public void watch() {
        providers.onChange(Kinds.SERVICE_EXPORT, key -> queue.add(key, Lane.USER));
        works.onChange(change -> {
            if (!change.statusOnly()) {
                for (Manifest manifest : change.latest().manifests()) {
                    if (isExport(manifest.id())) {
                        queue.add(manifest.id().key(), change.lane());
                    }
                }
            }
        });
        templates.onChange(Kinds.ENDPOINT_SLICE, change -> {
            if (!change.writtenBy(queue)) {
                change.versions().forEach(slice -> exportOf(slice).ifPresent(key -> queue.add(key, change.lane())));
            }
        });
    }

    private static boolean isExport(ObjectId object) {
        return object.kind().equals(Kinds.SERVICE_EXPORT.gvk().kind())
                && object.gvk().group().equals(Kinds.SERVICE_EXPORT.gvk().group());
    }

    private static Optional<Key> exportOf(Unstructured slice) {
        String service = slice.metadata().label(Relay.SERVICE_NAME);
        boolean imported = slice.metadata().label(Labels.SLICE_MANAGER).equals(Labels.IMPORTED_SLICE)
                && service.startsWith(Relay.DERIVED);
        return imported
                ? Optional.of(new Key(slice.key().namespace(), service.substring(Relay.DERIVED.length())))
                : Optional.empty();
    }

    private void reconcile(Key key, Run run) {
        ObjectId export = ObjectId.of(Kinds.SERVICE_EXPORT.gvk(), key);
        Set<String> exporters = works.holding(export).stream()
                .filter(work -> !work.metadata().terminating())
                .map(Work::cluster)
                .collect(Collectors.toCollection(TreeSet::new));
        SortedMap<String, Offer> offers = providers.offers(export, () -> exporters, run);
        if (exporters.isEmpty()) {
            providers.forget(export, run);
        }
        Store<Unstructured> slices = templates.store(Kinds.ENDPOINT_SLICE.gvk());
        if (!slices.synced()) {
            throw new NotReadyException("the hub's EndpointSlices have not been listed yet");
        }
        Map<String, Unstructured> existing = slicesOf(key);
        Relay.Changes<Unstructured> changes = Relay.imported(
                key,
                offers,
                existing.values().stream().map(ExportController::sent).toList());
        Consumer<String> warn = problem -> templates
                .peek(export)
                .ifPresent(found -> events.warning(Events.Subject.of(found), "SyncEndpointSliceFailed", problem));
        offers.values().removeIf(Offer::isPassing);
        Offer.doubts(offers).forEach(warn);
        changes.wanted().forEach((name, manifest) -> {
            try {
                write(slices, existing.get(name), manifest, run);
            } catch (ApiException refusal) {
                if (refusal.serverTrouble()
                        || (refusal.conflict()
                                && slices.peek(new Key(key.namespace(), name))
                                        .flatMap(ExportController::exportOf)
                                        .filter(other -> !other.equals(key))
                                        .isEmpty())) {
                    throw refusal;
                }
                warn.accept("the hub refuses " + name + ": " + refusal.getMessage());
            }
        });
        if (!changes.surplus().isEmpty()) {
            works.requireCaughtUp();
            clusters.requireCaughtUp();
            changes.surplus().forEach(slice -> slices.delete(slice, run));
        }
    }

    private Map<String, Unstructured> slicesOf(Key export) {
        var labelled = new LabelSelector(Map.of(Relay.SERVICE_NAME, Relay.DERIVED + export.name()), List.of());
        Gvk kind = Kinds.ENDPOINT_SLICE.gvk();
        var found = new TreeMap<String, Unstructured>();
        templates
                .candidates(new ResourceSelector(kind.apiVersion(), kind.kind(), "", "", labelled), export.namespace())
                .stream()
                .filter(slice -> exportOf(slice).filter(export::equals).isPresent())
                .forEach(slice -> found.put(slice.name(), slice));
        return found;
    }

    /** Karmada's name their provider by its execution namespace. */
    private static Relay.Sent<Unstructured> sent(Unstructured slice) {
        String provider = slice.metadata().annotation(Relay.PROVIDER);
        return new Relay.Sent<>(
                slice.name(),
                provider.isEmpty()
                        ? Names.clusterOf(slice.metadata().annotation(Annotations.WORK_NAMESPACE))
                        : provider,
                slice);
    }

    private static void write(
            Store<Unstructured> slices, @Nullable Unstructured existing, ObjectNode manifest, Run run) {
        if (existing == null) {
            slices.create(manifest, run);
        } else if (!Slice.of(existing.tree()).equals(Slice.of(manifest))) {
            slices.patch(existing, manifest.deepCopy().retain("endpoints", "ports"), run);
        }
    }
}
