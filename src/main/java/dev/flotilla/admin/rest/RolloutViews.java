package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.api.work.Binding;
import dev.flotilla.feature.rollout.Rollouts;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.plan.Explanation;
import dev.flotilla.state.Assessment;
import dev.flotilla.state.Workload;
import dev.flotilla.state.WorkloadStates;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** What there is to see of staged rollouts. It comes from the caches, and so works on a standby too. */
@RestController
@RequestMapping("/api/v1")
final class RolloutViews {
    private static final Comparator<RolloutRecord.State> UNFINISHED_FIRST = Comparator.comparing(
                    (RolloutRecord.State state) -> state.phase() == RolloutRecord.Phase.COMPLETE)
            .thenComparing(RolloutRecord.State::template);

    private final Rollouts rollouts;
    private final Templates templates;
    private final Bindings bindings;
    private final Clusters clusters;
    private final WorkloadStates states;

    RolloutViews(Rollouts rollouts, Templates templates, Bindings bindings, Clusters clusters, WorkloadStates states) {
        this.rollouts = rollouts;
        this.templates = templates;
        this.bindings = bindings;
        this.clusters = clusters;
        this.states = states;
    }

    @GetMapping("/rollouts")
    Page<RolloutSummary> list(View view, TemplateFilter filter, Page.Window window) {
        if (!view.mayListAnywhere(Kinds.ROLLOUT_RECORD)) {
            view.require(Right.list(Kinds.ROLLOUT_RECORD, ""));
        }
        Predicate<ObjectId> matches = filter.matcher(view::resolve);
        List<RolloutRecord.State> shown = rollouts.records().readable().stream()
                .filter(record -> matches.test(record.spec().template())
                        && view.may(
                                Right.list(Kinds.ROLLOUT_RECORD, record.key().namespace()))
                        && view.mayList(record.spec().template()))
                .map(RolloutRecord::spec)
                .sorted(UNFINISHED_FIRST)
                .toList();
        return window.of(shown, state -> RolloutSummary.of(state, bindings.of(state.template())));
    }

    @GetMapping("/rollout/overview")
    RolloutOverview overview(
            View view,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name) {
        RolloutRecord record = recordOf(view, view.template(kind, namespace, name));
        RolloutRecord.State state = record.spec();
        Optional<Binding> binding = bindings.of(state.template());
        List<Cluster> members = binding.stream()
                .flatMap(found -> found.spec().deliveredTo().stream())
                .flatMap(each -> clusters.named(each).stream())
                .toList();
        Optional<Assessment> assessment = binding.filter(
                        found -> view.seesPlacements(found.key().namespace()))
                .flatMap(found -> states.of(found.key()))
                .map(Workload::assessment);
        List<RolloutOverview.Stage> stages = templates
                .peek(state.template())
                .flatMap(rollouts.policies()::peekFor)
                .map(policy -> RolloutOverview.stagesOf(
                        state,
                        policy,
                        members,
                        cluster -> assessment
                                .flatMap(found -> found.copyIn(cluster))
                                .map(copy -> Explanation.Copy.of(copy).withDrift(List.of()))))
                .orElse(List.of());
        return new RolloutOverview(
                RolloutSummary.of(state, binding), stages, state.revisions(), RolloutOverview.actionsOn(record, view));
    }

    /** By default, of the newest revision against the one before it. */
    @GetMapping("/rollout/diff")
    RevisionDiff diff(
            View view,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name,
            @RequestParam(required = false) @Nullable Integer from,
            @RequestParam(required = false) @Nullable Integer to) {
        RolloutRecord.State state =
                recordOf(view, view.template(kind, namespace, name)).spec();
        int later = Objects.requireNonNullElse(to, state.target());
        int earlier = from != null
                ? from
                : state.revisions().stream()
                        .mapToInt(RolloutRecord.Entry::number)
                        .filter(number -> number < later)
                        .max()
                        .orElse(later);
        return new RevisionDiff(
                earlier,
                later,
                RevisionDiff.between(
                        contentOf(state, earlier),
                        contentOf(state, later),
                        override -> Redaction.mayReadOverride(view, override)));
    }

    private RolloutRecord recordOf(View view, ObjectId template) {
        view.require(Right.list(Kinds.ROLLOUT_RECORD, RolloutRecord.namespaceOf(template)));
        return rollouts.recordOf(template)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND,
                        "No rollout policy governs " + template + ", or it has not been placed."));
    }

    private TemplateRevision.Content contentOf(RolloutRecord.State state, int number) {
        return rollouts.find(state, number)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "Revision " + number + " of " + state.template() + " is not kept."));
    }
}
