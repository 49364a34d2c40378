package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.Tolerations;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tests clusters for one request, under one affinity. */
final class Filters {
    private final Request request;
    private final Affinity affinity;
    private final List<Grouping> groupings;
    private final Set<String> evicting = new HashSet<>();

    /** For each cluster that holds one, the first peer of the anti-affinity group. */
    private final Map<String, Key> rivals = new HashMap<>();

    /** The clusters of each placed peer of the affinity group. */
    private final Map<Key, Set<String>> companions = new TreeMap<>();

    Filters(Request request, Affinity affinity, Collection<Binding> peers) {
        this.request = request;
        this.affinity = affinity;
        this.groupings = Grouping.of(request.placement());
        request.spec().gracefulEvictionTasks().forEach(task -> evicting.add(task.fromCluster()));
        BindingSpec.AffinityGroups own = request.spec().workloadAffinityGroups();
        if (own != null) {
            peers.forEach(peer -> note(peer, own));
        }
    }

    /** The first filter that the cluster fails; null if it passes them all. */
    @Nullable
    Filter rejection(Site site) {
        Cluster cluster = site.cluster();
        if (cluster.metadata().terminating()) {
            return Filter.TERMINATING;
        }
        if (affinity.tier(cluster) < 0) {
            return Filter.AFFINITY;
        }
        if (missingField(cluster) != null) {
            return Filter.SPREAD_FIELD;
        }
        if (evicting.contains(site.name())) {
            return Filter.EVICTING;
        }
        // The rest keep new copies out, and never drive a running one away.
        if (request.current().containsKey(site.name())) {
            return null;
        }
        if (request.versions().stream().noneMatch(site::serves)) {
            return Filter.API;
        }
        if (untolerated(cluster) != null) {
            return Filter.TAINT;
        }
        if (absentCompanion(site) != null) {
            return Filter.WORKLOAD_AFFINITY;
        }
        return rivals.containsKey(site.name()) ? Filter.WORKLOAD_ANTI_AFFINITY : null;
    }

    String describe(Filter filter, Site site) {
        Cluster cluster = site.cluster();
        return switch (filter) {
            case TERMINATING -> "it is being deleted";
            case AFFINITY -> affinity.objection(cluster);
            case SPREAD_FIELD -> "it has no " + missingField(cluster) + ", which a spread constraint names";
            case EVICTING -> "the workload is being evicted from it";
            case API -> "it does not serve " + request.kind();
            case TAINT -> "its taint " + untolerated(cluster) + " is not tolerated";
            case WORKLOAD_AFFINITY -> "binding " + absentCompanion(site) + " of the same affinity group is not there";
            case WORKLOAD_ANTI_AFFINITY ->
                "binding " + rivals.get(site.name()) + " of the same anti-affinity group is there";
        };
    }

    private void note(Binding peer, BindingSpec.AffinityGroups own) {
        BindingSpec.AffinityGroups theirs = peer.spec().workloadAffinityGroups();
        if (theirs == null
                || peer.spec().clusters().isEmpty()
                || peer.key().equals(request.key())
                || !peer.key().namespace().equals(request.key().namespace())) {
            return;
        }
        Set<String> clusters =
                peer.spec().clusters().stream().map(TargetCluster::name).collect(Collectors.toSet());
        if (!own.affinityGroup().isEmpty() && own.affinityGroup().equals(theirs.affinityGroup())) {
            companions.put(peer.key(), clusters);
        }
        if (!own.antiAffinityGroup().isEmpty() && own.antiAffinityGroup().equals(theirs.antiAffinityGroup())) {
            clusters.forEach(cluster ->
                    rivals.merge(cluster, peer.key(), (left, right) -> left.compareTo(right) < 0 ? left : right));
        }
    }

    private @Nullable Key absentCompanion(Site site) {
        for (Map.Entry<Key, Set<String>> companion : companions.entrySet()) {
            if (!companion.getValue().contains(site.name())) {
                return companion.getKey();
            }
        }
        return null;
    }

    private @Nullable String missingField(Cluster cluster) {
        for (Grouping grouping : groupings) {
            if (grouping.groupsOf(cluster).isEmpty()) {
                return grouping.name();
            }
        }
        return null;
    }

    private @Nullable Taint untolerated(Cluster cluster) {
        for (Taint taint : cluster.spec().taints()) {
            boolean repels =
                    taint.effect().equals(Taint.NO_SCHEDULE) || taint.effect().equals(Taint.NO_EXECUTE);
            if (repels
                    && Tolerations.firstMatch(request.placement().clusterTolerations(), taint)
                            .isEmpty()) {
                return taint;
            }
        }
        return null;
    }
}
