package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.member.HubCredentials;
import dev.flotilla.member.Leftovers;
import dev.flotilla.server.HubConnection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** What is no longer wanted in members, and was not safe to delete. */
@RestController
@RequestMapping("/api/v1")
final class LeftoverRoutes {
    /** {@code managed} says that it still has a Work. */
    record Leftover(String cluster, ObjectId object, String reason, boolean managed) {}

    private final Works works;
    private final Clusters clusters;
    private final HubConnection hub;
    private final Transport transport;

    /** A search lists every kind that the member serves. */
    private final Semaphore search = new Semaphore(1);

    LeftoverRoutes(Works works, Clusters clusters, HubConnection hub, Transport transport) {
        this.works = works;
        this.clusters = clusters;
        this.hub = hub;
        this.transport = transport;
    }

    /** The hub knows only those that still have a Work. */
    @GetMapping("/leftovers")
    Page<Leftover> kept(View view, Page.Window window) {
        boolean seesWorks = view.may(Right.list(Kinds.WORK, ""));
        if (!seesWorks) {
            view.requirePlacements("");
        }
        List<Leftover> all = works.readable().stream()
                .filter(work -> !work.metadata().annotation(Annotations.KEPT).isEmpty())
                .flatMap(work -> work.manifests().stream()
                        .map(manifest -> new Leftover(
                                work.cluster(), manifest.id(), work.metadata().annotation(Annotations.KEPT), true)))
                .filter(leftover -> seesWorks || view.sees(leftover.object()))
                .sorted(Comparator.comparing(Leftover::cluster).thenComparing(Leftover::object))
                .toList();
        return window.of(all, leftover -> leftover);
    }

    /** Asks the member, and so finds the released ones too. */
    @GetMapping("/clusters/{name}/leftovers")
    Page<Leftover> inMember(View view, @PathVariable String name, Page.Window window) {
        view.require(Right.list(Kinds.WORK, Names.executionNamespace(name)));
        Cluster cluster = ClusterRoutes.named(clusters, view, name);
        if (!cluster.pushed() || !cluster.ready()) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT,
                    "The hub cannot reach " + name + (cluster.pushed() ? " now" : ", which is in pull mode")
                            + ". Run flotilla leftovers list with --cluster-kubeconfig.");
        }
        if (!search.tryAcquire()) {
            throw new ResponseStatusException(
                    HttpStatus.TOO_MANY_REQUESTS, "Another member is being searched. Try again in a moment.");
        }
        try (ApiServer member = HubCredentials.connect(transport, hub.server(), name)) {
            return window.of(
                    new Leftovers(hub.server(), name, member).list(),
                    found -> new Leftover(name, found.object(), found.reason(), found.managed()));
        } catch (IllegalArgumentException unusable) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "The cluster " + name + " cannot be searched: " + unusable.getMessage() + ".");
        } finally {
            search.release();
        }
    }
}
