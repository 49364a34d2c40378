package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.Slice;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** Decides which EndpointSlices carry a Service's endpoints to other clusters, on Karmada's names. */
final class Relay {
    static final String SERVICE_NAME = "kubernetes.io/service-name";
    static final String PROVIDER = "endpointslice.karmada.io/provision-cluster";
    static final String DERIVED = "derived-";

    /** A slice that has been sent on, as the hub holds it. */
    record Sent<T>(String name, String provider, T holder) {}

    /**
     * What must change.
     *
     * @param wanted the EndpointSlices that must exist, by name
     * @param surplus those that must go
     */
    record Changes<T>(SortedMap<String, ObjectNode> wanted, List<T> surplus) {}

    private Relay() {}

    /** For one consumer of a MultiClusterService. It has its own endpoints already. */
    static <T> Changes<T> dispatched(
            Key service,
            String consumer,
            SortedMap<String, Offer> offers,
            Predicate<Slice.Port> exposed,
            List<Sent<T>> sent) {
        var others = new TreeMap<>(offers);
        others.remove(consumer);
        return changes(
                others,
                sent,
                (provider, slice) -> manifest(
                        new Key(service.namespace(), provider + "-" + slice.name()),
                        service.name(),
                        Labels.DISPATCHED_SLICE,
                        provider,
                        new Slice(
                                slice.name(),
                                slice.addressType(),
                                slice.ports().stream().filter(exposed).toList(),
                                slice.endpoints())));
    }

    /** For a ServiceExport. They are made on the hub, and follow each ServiceImport of that name from there. */
    static <T> Changes<T> imported(Key service, SortedMap<String, Offer> offers, List<Sent<T>> sent) {
        return changes(
                offers,
                sent,
                (provider, slice) -> manifest(
                        new Key(service.namespace(), "imported-" + provider + "-" + slice.name()),
                        DERIVED + service.name(),
                        Labels.IMPORTED_SLICE,
                        provider,
                        slice));
    }

    private static <T> Changes<T> changes(
            SortedMap<String, Offer> offers, List<Sent<T>> sent, BiFunction<String, Slice, ObjectNode> manifests) {
        var wanted = new TreeMap<String, ObjectNode>();
        offers.forEach((provider, offer) -> offer.slices().stream()
                .map(slice -> manifests.apply(provider, slice))
                .forEach(manifest -> wanted.putIfAbsent(ObjectId.of(manifest).name(), manifest)));
        List<T> surplus = sent.stream()
                .filter(slice -> !wanted.containsKey(slice.name())
                        && offers.getOrDefault(slice.provider(), Offer.NOTHING).known())
                .map(Sent::holder)
                .toList();
        return new Changes<>(wanted, surplus);
    }

    private static ObjectNode manifest(Key key, String service, String manager, String provider, Slice slice) {
        ObjectNode manifest = Json.tree(Kinds.ENDPOINT_SLICE.gvk());
        manifest.set(
                "metadata",
                Json.tree(Meta.named(key)
                        .withLabel(SERVICE_NAME, service)
                        .withLabel(Labels.SLICE_MANAGER, manager)
                        .withAnnotation(PROVIDER, provider)));
        ObjectNode content = Json.tree(slice);
        content.remove("name");
        // Present even if empty, so that an apply takes the last entries away.
        List.of("endpoints", "ports").forEach(content::withArrayProperty);
        return manifest.setAll(content);
    }
}
