package dev.flotilla.brake;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Lists and approves held deletions, by plain requests to the hub. The commands and the REST API share it. */
public final class HeldDeletions {
    private static final int ATTEMPTS = 8;

    /** One copy that is held. {@code cause} completes "it is to go, because ...". */
    public record Entry(String cluster, ObjectId object, String budget, String cause, Instant since) {}

    /** A namespace takes in the Namespace itself. An empty field stands for any. */
    public record Filter(String namespace, String cluster) {
        public Filter {
            if (!cluster.isEmpty() && !cluster.matches(Cluster.NAME)) {
                throw new IllegalArgumentException("The cluster's name " + Cluster.NAME_MESSAGE);
            }
        }

        boolean matches(Entry entry) {
            ObjectId object = entry.object();
            String within = object.gvk().equals(Kinds.NAMESPACE.gvk()) ? object.name() : object.namespace();
            return (namespace.isEmpty() || namespace.equals(within))
                    && (cluster.isEmpty() || cluster.equals(entry.cluster()));
        }

        /** The namespace of the hub that holds the Works concerned; empty for all. */
        public String workNamespace() {
            return cluster.isEmpty() ? "" : Names.executionNamespace(cluster);
        }

        @Override
        public String toString() {
            return (namespace.isEmpty() ? "all namespaces" : namespace) + " in "
                    + (cluster.isEmpty() ? "all clusters" : cluster);
        }

        /** Throws {@link IllegalArgumentException} unless exactly one of "all" and a narrower choice is given */
        public void requireDeliberate(boolean all) {
            if (all != (namespace.isEmpty() && cluster.isEmpty())) {
                throw new IllegalArgumentException("Approve either all, or a namespace, a cluster or both");
            }
        }
    }

    private final ApiServer hub;

    public HeldDeletions(ApiServer hub) {
        this.hub = hub;
    }

    /** In order of cluster, then of object. */
    public static List<Entry> among(Collection<Work> works, Filter filter) {
        return works.stream()
                .flatMap(HeldDeletions::entriesOf)
                .filter(filter::matches)
                .sorted(Comparator.comparing(Entry::cluster).thenComparing(Entry::object))
                .toList();
    }

    public List<Entry> list(Filter filter) {
        return among(held(filter), filter);
    }

    /** Approves what is held at this moment, and nothing that comes later. Returns how many copies that is. */
    public int approve(Filter filter) {
        // The containers first: they wait for their content anyway, and must not be judged anew once that has gone.
        return held(filter).stream()
                .filter(work -> entriesOf(work).allMatch(filter::matches))
                .sorted(Comparator.comparing(
                        work -> entriesOf(work).noneMatch(entry -> Containers.isContainer(entry.object()))))
                .mapToInt(work -> approve(work) ? work.manifests().size() : 0)
                .sum();
    }

    /** Returns false if the hold has ended meanwhile. */
    private boolean approve(Work listed) {
        Optional<Work> current = Optional.of(listed);
        for (int attempt = 1; current.isPresent(); attempt++) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", current.get().metadata().resourceVersion())
                    .putObject("labels")
                    .put(Labels.DELETION, Marks.APPROVED);
            try {
                hub.patch(Kinds.WORK, listed.key(), patch);
                return true;
            } catch (ApiException failure) {
                if (!(failure.conflict() || failure.notFound()) || attempt == ATTEMPTS) {
                    throw failure;
                }
            }
            current = hub.get(Kinds.WORK, listed.key())
                    .map(tree -> Json.read(tree, Work.class))
                    .filter(work -> Marks.holdOn(work).equals(Marks.holdOn(listed)));
        }
        return false;
    }

    private List<Work> held(Filter filter) {
        var works = new ArrayList<Work>();
        hub.list(
                Request.of(Request.Verb.GET, Kinds.WORK, new Key(filter.workNamespace(), ""), null)
                        .with("labelSelector", Labels.DELETION + "=" + Marks.HELD),
                tree -> works.add(Json.read(tree, Work.class)));
        return works.stream().filter(Marks::isHeld).toList();
    }

    private static Stream<Entry> entriesOf(Work work) {
        return Marks.holdOn(work).stream()
                .flatMap(hold -> work.manifests().stream()
                        .map(manifest -> new Entry(
                                work.cluster(),
                                manifest.id(),
                                hold.budget(),
                                hold.cause().text(),
                                hold.since().truncatedTo(ChronoUnit.SECONDS))));
    }
}
