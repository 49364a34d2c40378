package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.room.Demands;
import dev.flotilla.room.Room;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable view of the member clusters, with what scheduling asks of each worked out once. */
public final class Fleet {
    private final List<Site> sites;
    private final Map<String, Site> byName;
    private final Set<String> withData;
    private final List<Cluster> clusters;
    private final Map<String, Room> rooms;
    private final Demands demands;

    private Fleet(List<Site> sites, Set<String> withData, Map<String, Room> rooms, Demands demands) {
        this.clusters = sites.stream().map(Site::cluster).toList();
        this.sites = sites;
        this.byName = sites.stream().collect(Collectors.toMap(Site::name, site -> site, (one, other) -> other));
        this.withData = withData;
        this.rooms = rooms;
        this.demands = demands;
    }

    private Fleet(Fleet whole, Set<String> withData, Map<String, Room> rooms, Demands demands) {
        this.clusters = whole.clusters;
        this.sites = whole.sites;
        this.byName = whole.byName;
        this.withData = withData;
        this.rooms = rooms;
        this.demands = demands;
    }

    private static Fleet of(Collection<Cluster> clusters, boolean optimistic) {
        List<Site> sites = clusters.stream()
                .sorted(Comparator.comparing(Cluster::name))
                .map(cluster -> new Site(cluster, optimistic))
                .toList();
        return new Fleet(sites, Set.of(), Map.of(), Demands.AS_BOUND);
    }

    /** The same fleet, with those clusters judged node by node and not by their totals. */
    public Fleet withRooms(Map<String, Room> byCluster, Demands asked) {
        return new Fleet(this, withData, byCluster, asked);
    }

    @Nullable
    Room roomOf(Site site) {
        return rooms.get(site.name());
    }

    boolean knowsNodes() {
        return !rooms.isEmpty();
    }

    Demands demands() {
        return demands;
    }

    /** The fleet as one workload sees it, whose data is in those clusters. */
    public Fleet withDataIn(Set<String> names) {
        return new Fleet(this, names, rooms, demands);
    }

    /** The same fleet, as if it had only those clusters. */
    Fleet only(Predicate<Cluster> kept) {
        return new Fleet(
                sites.stream().filter(site -> kept.test(site.cluster())).toList(), withData, rooms, demands);
    }

    Set<String> withData() {
        return withData;
    }

    boolean hasData(String name) {
        return withData.contains(name);
    }

    /** A cluster that has reported no APIs serves none. */
    public static Fleet of(Collection<Cluster> clusters) {
        return of(clusters, false);
    }

    /** Like {@link #of(Collection)}, but what was worked out for a cluster that has not changed is kept. */
    Fleet refreshed(Collection<Cluster> current) {
        List<Site> next = current.stream()
                .sorted(Comparator.comparing(Cluster::name))
                .map(cluster -> Optional.ofNullable(byName.get(cluster.name()))
                        .filter(site -> site.cluster().equals(cluster))
                        .orElseGet(() -> new Site(cluster, false)))
                .toList();
        return new Fleet(next, Set.of(), Map.of(), Demands.AS_BOUND);
    }

    /** A cluster that is written by hand or has no status, and so lists no APIs, is taken to serve them all. */
    public static Fleet assumingApis(Collection<Cluster> clusters) {
        return of(clusters, true);
    }

    public Optional<Cluster> cluster(String name) {
        return Optional.ofNullable(byName.get(name)).map(Site::cluster);
    }

    /** In name order, those being deleted included. */
    public List<Cluster> clusters() {
        return clusters;
    }

    /** The targets whose clusters exist and are not being deleted. */
    public List<TargetCluster> surviving(List<TargetCluster> targets) {
        return targets.stream().filter(target -> has(target.name())).toList();
    }

    List<Site> sites() {
        return sites;
    }

    /** Whether the cluster exists and is not being deleted. */
    public boolean has(String name) {
        Site site = byName.get(name);
        return site != null && !site.cluster().metadata().terminating();
    }
}
