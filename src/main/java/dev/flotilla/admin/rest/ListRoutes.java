package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.plan.Explanation;
import java.security.Principal;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The lists, which come from the caches and so work on a standby too. */
@RestController
@RequestMapping("/api/v1")
final class ListRoutes {
    record Identity(String username) {}

    private final Clusters clusters;
    private final Bindings bindings;

    private final WaitingList waitingList;

    ListRoutes(Clusters clusters, Bindings bindings, WaitingList waitingList) {
        this.clusters = clusters;
        this.bindings = bindings;
        this.waitingList = waitingList;
    }

    @GetMapping("/whoami")
    Identity whoami(View view, Principal caller) {
        view.requireAnyRight();
        return new Identity(caller.getName());
    }

    @GetMapping(path = "/openapi.json", produces = MediaType.APPLICATION_JSON_VALUE)
    Resource openApi(View view) {
        view.requireAnyRight();
        return new ClassPathResource("openapi.json", ListRoutes.class);
    }

    @GetMapping("/clusters")
    Page<ClusterSummary> clusters(View view, Page.Window window) {
        view.require(Right.list(Kinds.CLUSTER, ""));
        return window.of(
                clusters.readable().stream()
                        .sorted(Comparator.comparing(Cluster::name))
                        .toList(),
                ClusterSummary::of);
    }

    @GetMapping("/workloads")
    WorkloadPage workloads(
            View view,
            TemplateFilter filter,
            @RequestParam(defaultValue = "") String cluster,
            @RequestParam(required = false) Explanation.@Nullable State state,
            Page.Window window) {
        view.requirePlacements(filter.namespaceOrAll());
        Predicate<ObjectId> shown = filter.matcher().and(view::sees);
        // Anyone who may write bindings can make one name a template of another namespace.
        Stream<Binding> visible = bindings.readable().stream()
                .filter(binding ->
                        binding.key().namespace().equals(binding.templateId().namespace()))
                .filter(binding -> shown.test(binding.templateId()));
        return WorkloadPage.of(visible, cluster, state, window);
    }

    @GetMapping("/waitinglist")
    Page<Waiting> waiting(View view, TemplateFilter filter, Page.Window window) {
        view.requirePlacements(filter.namespaceOrAll());
        return window.of(
                waitingList.templates().stream()
                        .filter(filter.matcher().and(view::sees))
                        .toList(),
                id -> Waiting.of(id, waitingList));
    }
}
