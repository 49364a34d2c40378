package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.Slice;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.MemberConnections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** Watches a member's EndpointSlices in a namespace, for as long as a Service of that namespace is exported there. */
public final class SliceWatches implements Controller {

    private record Place(String cluster, String namespace) {}

    private record Held(Key key, String service, Slice slice) {}

    private record Watch(MemberConnection connection, Informer<Held> informer, Index<Held, String, Key> byService) {}

    private final MemberConnections connections;
    private final List<BiConsumer<String, ObjectId>> listeners = new CopyOnWriteArrayList<>();

    /** The hub's objects that ask about each place. Informers' threads read it, and take no lock of ours. */
    private final Map<Place, Set<ObjectId>> subjects = new ConcurrentHashMap<>();

    // Guarded by this.
    private final Map<Place, Watch> watches = new HashMap<>();
    private final Map<ObjectId, Set<String>> clustersOf = new HashMap<>();

    public SliceWatches(MemberConnections connections) {
        this.connections = connections;
    }

    @Override
    public void watch() {
        connections.onConnected(cluster -> subjects.keySet().stream()
                .filter(place -> place.cluster().equals(cluster))
                .sorted(Comparator.comparing(Place::namespace))
                .forEach(place -> announce(place, subject -> true)));
    }

    /** Hears of a cluster whose offer to a subject may have changed. */
    void onChange(BiConsumer<String, ObjectId> listener) {
        listeners.add(listener);
    }

    /** What these clusters provide of the Service of the subject's name. It stops watching in any others. */
    synchronized Map<String, Offer> offers(ObjectId subject, Set<String> clusters) {
        Set<String> before =
                clusters.isEmpty() ? clustersOf.remove(subject) : clustersOf.put(subject, Set.copyOf(clusters));
        if (before != null) {
            before.stream()
                    .filter(cluster -> !clusters.contains(cluster))
                    .forEach(cluster -> leave(new Place(cluster, subject.namespace()), subject));
        }
        var offers = new TreeMap<String, Offer>();
        new TreeSet<>(clusters)
                .forEach(cluster -> offers.put(cluster, offer(new Place(cluster, subject.namespace()), subject)));
        return offers;
    }

    private Offer offer(Place place, ObjectId subject) {
        subjects.computeIfAbsent(place, ignored -> new ConcurrentSkipListSet<>())
                .add(subject);
        MemberConnection connection = connections.to(place.cluster()).orElse(null);
        if (connection == null) {
            return Offer.AWAITED;
        }
        Watch watch = watches.compute(
                place,
                (ignored, last) ->
                        last != null && last.connection().equals(connection) ? last : open(place, connection));
        Informer<Held> informer = watch.informer();
        if (!informer.synced() || informer.failure().isPresent()) {
            return informer.failure()
                    .map(failure -> Offer.unknown(failure.getMessage()))
                    .orElse(Offer.AWAITED);
        }
        return Offer.of(watch.byService().get(subject.name()).stream()
                .flatMap(key -> informer.peek(key).stream())
                .map(Held::slice)
                .toList());
    }

    private Watch open(Place place, MemberConnection connection) {
        var byService = new Index<Held, String, Key>(Held::key, held -> List.of(held.service()));
        Informer<Held> informer = connection.open(
                Kinds.ENDPOINT_SLICE, Map.of(ApiServer.NAMESPACE, place.namespace()), SliceWatches::read, opened -> {
                    opened.indexWith(byService);
                    opened.onChange(change -> {
                        if (change.affects(Function.identity())) {
                            announce(
                                    place,
                                    subject -> change.versions().stream()
                                            .anyMatch(held -> held.service().equals(subject.name())));
                        }
                    });
                    opened.onSync(() -> announce(place, subject -> true));
                });
        return new Watch(connection, informer, byService);
    }

    /** Another cluster's endpoints are never passed on, or they would go round for ever. */
    private static Held read(ObjectNode object) {
        Map<String, String> labels = Json.strings(object.at("/metadata/labels"));
        return new Held(
                ObjectId.of(object).key(),
                Labels.marksRelayedSlice(labels) ? "" : labels.getOrDefault(Relay.SERVICE_NAME, ""),
                Slice.of(object));
    }

    private void leave(Place place, ObjectId subject) {
        Set<ObjectId> asking = subjects.get(place);
        if (asking != null && asking.remove(subject) && asking.isEmpty()) {
            subjects.remove(place);
            Optional.ofNullable(watches.remove(place))
                    .ifPresent(watch -> watch.connection().stop(watch.informer()));
        }
    }

    private void announce(Place place, Predicate<ObjectId> concerned) {
        subjects.getOrDefault(place, Set.of()).stream()
                .filter(concerned)
                .forEach(subject -> listeners.forEach(listener -> listener.accept(place.cluster(), subject)));
    }
}
