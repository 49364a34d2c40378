package dev.flotilla.feature.services;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Queries;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Run;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Gathers what clusters provide of a Service: by watching a push member, and by asking a pull member's agent. */
public final class Providers implements Controller {
    static final Set<ResourceType> SUBJECTS = Set.of(Kinds.MULTI_CLUSTER_SERVICE, Kinds.SERVICE_EXPORT);

    /** Nothing tells when a watch that fails works again. */
    static final Duration NEXT_LOOK = Duration.ofSeconds(10);

    private final Clusters clusters;
    private final Queries queries;
    private final SliceWatches watches;
    private final List<Consumer<ObjectId>> listeners = new CopyOnWriteArrayList<>();

    /** For each subject that is asking, how many of its providers' endpoints are not known. */
    private final Map<ObjectId, Integer> unknown = new ConcurrentSkipListMap<>();

    public Providers(Clusters clusters, Queries queries, SliceWatches watches, MeterRegistry meters) {
        this.clusters = clusters;
        this.queries = queries;
        this.watches = watches;
        Gauge.builder("flotilla.services.exported", unknown::size)
                .description("Services whose endpoints are gathered from members")
                .register(meters);
        Gauge.builder(
                        "flotilla.services.stale",
                        () -> unknown.values().stream()
                                .filter(count -> count > 0)
                                .count())
                .description("Those with a provider that is Ready but whose endpoints are not known")
                .register(meters);
    }

    @Override
    public void watch() {
        watches.onChange((cluster, subject) -> announce(subject));
        queries.onChange(SUBJECTS, change -> announce(change.latest().spec().subject()));
        clusters.onChange(change -> {
            if (!unknown.isEmpty()
                    && change.affects(cluster -> List.of(
                            cluster.ready(),
                            cluster.pushed(),
                            cluster.hasForeignAgent(),
                            cluster.metadata().terminating()))) {
                unknown.keySet().forEach(this::announce);
            }
        });
    }

    /** Hears of each object of a kind whose providers, or whose offers, may have changed. */
    void onChange(ResourceType type, Consumer<Key> listener) {
        listeners.add(subject -> {
            if (subject.gvk().equals(type.gvk())) {
                listener.accept(subject.key());
            }
        });
    }

    /**
     * An offer for each of the providers. One that is down, or gone, offers nothing.
     *
     * @param providers asked only once changes to the fleet are sure to be heard
     */
    SortedMap<String, Offer> offers(ObjectId subject, Supplier<Set<String>> providers, Run run) {
        unknown.putIfAbsent(subject, 0);
        var offers = new TreeMap<String, Offer>();
        var pushed = new TreeSet<String>();
        var pulled = new TreeSet<String>();
        for (String name : providers.get()) {
            Cluster cluster = clusters.named(name).filter(Cluster::ready).orElse(null);
            if (cluster == null) {
                offers.put(name, Offer.NOTHING);
            } else if (cluster.pushed()) {
                pushed.add(name);
            } else if (cluster.hasForeignAgent()) {
                offers.put(name, Offer.unknown("Karmada's agent reports none"));
            } else {
                pulled.add(name);
            }
        }
        offers.putAll(watches.offers(subject, pushed));
        pulled.forEach(name -> offers.put(name, Offer.AWAITED));
        // A member that is down is asked anew when it returns, so that no old answer is believed.
        queries.ask(new MemberQuery.Spec(subject, null), pulled, run)
                .forEach((name, query) -> query.answer()
                        .ifPresent(answer -> offers.put(name, new Offer(answer.slices(), answer.problem()))));
        int doubts = Offer.doubts(offers).size();
        unknown.put(subject, doubts);
        if (doubts > 0) {
            run.repeatAfter(NEXT_LOOK);
        }
        return offers;
    }

    void forget(ObjectId subject, Run run) {
        unknown.remove(subject);
        watches.offers(subject, Set.of());
        queries.withdraw(subject, run);
    }

    private void announce(ObjectId subject) {
        listeners.forEach(listener -> listener.accept(subject));
    }
}
