package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Drift;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.plan.Mistake;
import dev.flotilla.plan.Mistakes;
import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import dev.flotilla.state.WorkloadStates;
import java.security.Principal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The lists, which come from the caches and so work on a standby too. */
@RestController
@RequestMapping("/api/v1")
final class ListRoutes {
    /** A copy that differs from its manifest. */
    record Drifted(ObjectId template, String cluster, List<Drift> fields) {}

    private final WorkloadStates states;
    private final WaitingList waitingList;
    private final Store<Policy> policies;
    private final Snapshots snapshots;

    ListRoutes(WorkloadStates states, WaitingList waitingList, Store<Policy> policies, Snapshots snapshots) {
        this.states = states;
        this.waitingList = waitingList;
        this.policies = policies;
        this.snapshots = snapshots;
    }

    @GetMapping("/whoami")
    Identity whoami(View view, Principal caller) {
        Identity identity = Identity.of(caller.getName(), view);
        if (identity.may().isEmpty()) {
            view.requireAnyRight();
        }
        return identity;
    }

    @GetMapping(path = "/openapi.json", produces = MediaType.APPLICATION_JSON_VALUE)
    Resource openApi(View view) {
        view.requireAnyRight();
        return new ClassPathResource("openapi.json", ListRoutes.class);
    }

    @GetMapping("/workloads")
    WorkloadPage workloads(
            View view,
            TemplateFilter filter,
            @RequestParam(defaultValue = "") String cluster,
            @RequestParam(defaultValue = "") String state,
            Page.Window window) {
        return WorkloadPage.of(visible(view, filter), cluster, state.isEmpty() ? null : stateCalled(state), window);
    }

    @GetMapping("/waitinglist")
    Page<Waiting> waiting(View view, TemplateFilter filter, Page.Window window) {
        List<ObjectId> shown =
                waitingList.templates().stream().filter(filter.within(view)).toList();
        Function<String, List<Policy>> near =
                Waiting.byNamespace(shown.isEmpty() ? Stream.empty() : policies.readable().stream());
        return window.of(
                shown,
                id -> Waiting.of(
                        id,
                        waitingList,
                        namespace -> near.apply(namespace).stream()
                                .filter(policy -> Redaction.mayRead(view, policy))
                                .toList()));
    }

    @GetMapping("/mistakes")
    Page<Mistake> mistakes(View view, TemplateFilter filter, Page.Window window) {
        view.requirePlacements(filter.namespaceOrAll());
        Predicate<ObjectId> matches = filter.matcher(view::resolve);
        List<Mistake> all = new Mistakes(snapshots.of(view::seesPlacements, view)).all();
        return window.of(
                Redaction.ofMistakes(all, view).stream()
                        .filter(mistake -> matches.test(mistake.subject()))
                        .toList(),
                mistake -> mistake);
    }

    @GetMapping("/drift")
    Page<Drifted> drift(View view, TemplateFilter filter, Page.Window window) {
        List<Drifted> all = visible(view, filter)
                .flatMap(workload -> workload.assessment().copies().stream()
                        .filter(copy -> !copy.report().drift().isEmpty())
                        .map(copy -> new Drifted(
                                workload.template(),
                                copy.cluster(),
                                copy.report().drift())))
                .toList();
        return window.of(
                all, each -> new Drifted(each.template(), each.cluster(), Redaction.ofDrift(each.fields(), view)));
    }

    private Stream<Workload> visible(View view, TemplateFilter filter) {
        Predicate<ObjectId> shown = filter.within(view);
        return states.all().stream().filter(workload -> shown.test(workload.template()));
    }

    private static State stateCalled(String name) {
        return Stream.of(State.values())
                .filter(state -> state.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "There is no state called " + name + ". The states are "
                                + Stream.of(State.values())
                                        .map(state -> state.name().toLowerCase(Locale.ROOT))
                                        .collect(Collectors.joining(", "))
                                + "."));
    }
}
