package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.detector.Verdict;
import dev.flotilla.fate.Fate;
import dev.flotilla.feature.failover.Evictions;
import dev.flotilla.plan.Difference.Action;
import dev.flotilla.plan.Difference.CopyChange;
import dev.flotilla.render.Rendered;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Predicts what a change would do to the members, by planning a snapshot without and with it. */
public final class WhatIf {
    /** Labels and annotations that the control plane keeps for itself, whose changes would only bury the user's. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("(cluster)?(propagationpolicy|resourcebinding)\\.karmada\\.io/.*"
                    + "|work\\.karmada\\.io/(name|namespace|permanent-id)"
                    + "|resourcetemplate\\.karmada\\.io/(uid|generation|managed-labels|managed-annotations)"
                    + "|flotilla\\.dev/(resized|withdrawn-pull-secrets)");

    private static final Set<Fate.Reason> STAYS =
            Set.of(Fate.Reason.HOLDS_DATA, Fate.Reason.PARKED, Fate.Reason.SURROUNDS);

    private final Planner present;
    private final Planner future;

    /** For changes that bring no customizations. */
    public WhatIf(Planner planner) {
        this(planner, planner);
    }

    /** The interpreter of {@code future} also knows the customizations among the changes. */
    public WhatIf(Planner present, Planner future) {
        this.present = present;
        this.future = future;
    }

    /**
     * Work that the hub has yet to do anyway is not part of the difference.
     *
     * @throws IllegalArgumentException as {@link Proposal#appliedTo} does
     */
    public Difference predict(Snapshot hub, Proposal proposal, Instant now) {
        Plan before = present.planWithEvictions(hub, Forecast.copiesIn(hub), now);
        Plan after = future.planWithEvictions(proposal.appliedTo(before.settled(), now), before::copiesAfter, now);
        Snapshot changes = proposal.applied();
        boolean sameRules = changes.overrides().isEmpty()
                && changes.driftPolicies().isEmpty()
                && changes.rolloutPolicies().isEmpty()
                && changes.customizations().isEmpty()
                && changes.clusters().isEmpty()
                && proposal.deleted().isEmpty();
        var effects = new ArrayList<Difference.Effect>();
        FailbackForecast failbacksBefore = present.failbacks(before);
        FailbackForecast failbacks = future.failbacks(after);
        for (Outcome outcome : after.outcomes()) {
            Delivery earlier = before.outcome(outcome.template().id())
                    .map(before::delivery)
                    .orElse(null);
            Delivery later = after.delivery(outcome);
            List<String> failback = failbacks.changesSince(failbacksBefore, outcome);
            boolean untouched = sameRules
                    && failback.isEmpty()
                    && earlier != null
                    && earlier.outcome().template().equals(outcome.template())
                    && Objects.equals(earlier.outcome().binding(), outcome.binding())
                    && earlier.outcome().blocked().equals(outcome.blocked())
                    && earlier.fates().equals(later.fates());
            if (!untouched) {
                new Comparison(before, earlier, after, later).effect(failback).ifPresent(effects::add);
            }
        }
        return new Difference(effects, BrakeForecast.of(before, after, effects, now), mistakes(before, after, changes));
    }

    /** What a drain of the cluster would do to each workload in it. */
    public DrainForecast drain(Snapshot hub, String cluster, Instant now) {
        Plan before = present.plan(hub, now);
        Proposal proposal = Proposal.applying(Snapshot.EMPTY).withDrained(Set.of(cluster));
        return DrainForecast.of(
                before,
                future.planWithEvictions(proposal.appliedTo(before.settled(), now), before::copiesAfter, now),
                cluster);
    }

    /** Those that are new, and those of the objects that are applied. A cluster that is only taken as lost keeps its name. */
    private static List<Mistake> mistakes(Plan before, Plan after, Snapshot changes) {
        Set<Mistake> old = Set.copyOf(new Mistakes(before.settled()).all());
        Set<ObjectId> applied = Stream.concat(
                        Naming.in(changes).map(Naming::subject),
                        changes.templates().stream().map(Unstructured::id))
                .collect(Collectors.toSet());
        List<Cluster> named = Overlay.apply(
                        Snapshot.EMPTY.withClusters(before.snapshot().clusters()),
                        Snapshot.EMPTY.withClusters(changes.clusters()))
                .clusters();
        return new Mistakes(after.settled().withClusters(named))
                .all().stream()
                        .filter(mistake -> !old.contains(mistake) || applied.contains(mistake.subject()))
                        .toList();
    }

    /** One template, before and after. */
    private record Comparison(Plan before, @Nullable Delivery earlier, Plan after, Delivery later) {
        Optional<Difference.Effect> effect(List<String> furtherNotes) {
            var copies = new ArrayList<CopyChange>();
            var suspended = new ArrayList<String>();
            var notes = new ArrayList<>(furtherNotes);
            later.fates().forEach((cluster, fate) -> {
                Optional<CopyChange> change = change(cluster, fate);
                if (fate instanceof Fate.Hold hold
                        && STAYS.contains(hold.reason())
                        && !fateBefore(cluster).equals(Optional.of(fate))) {
                    notes.add("the copy in " + cluster + " " + fate.describe());
                }
                if (fate.leaves() && isEvictedFrom(cluster)) {
                    notes.add("it is evicted from " + cluster);
                }
                boolean newlyHeld = fate.isHeldFor(Fate.Reason.SUSPENDED_DEPARTURE)
                        && !fateBefore(cluster).equals(Optional.of(fate));
                if (newlyHeld || (change.isPresent() && fate.isHeldFor(Fate.Reason.SUSPENDED))) {
                    suspended.add(cluster);
                } else {
                    change.ifPresent(copies::add);
                }
            });
            var problems = new ArrayList<>(later.problems());
            if (!suspended.isEmpty()) {
                problems.add("held back in " + String.join(", ", suspended) + ": dispatch is suspended");
            }
            Outcome outcome = later.outcome();
            String policyBefore = earlier == null ? "" : earlier.outcome().policy();
            if (!later.emptyDisks().isEmpty()
                    && copies.stream().anyMatch(copy -> copy.replicasBefore() == 0 && copy.action() != Action.DELETE)) {
                notes.add(later.emptyDisks());
            }
            String driftPolicy = after.driftPolicyOf(outcome);
            if (!later.holders().isEmpty()
                    && !driftPolicy.equals(earlier == null ? "" : before.driftPolicyOf(earlier.outcome()))) {
                notes.add(
                        driftPolicy.isEmpty()
                                ? "no drift policy governs it any more"
                                : driftPolicy + " governs its drift");
            }
            aboutStages().ifPresent(notes::add);
            notes.addAll(aboutTakeovers(copies));
            boolean same = copies.isEmpty()
                    && notes.isEmpty()
                    && policyBefore.equals(outcome.policy())
                    && problems.equals(earlier == null ? List.of() : earlier.problems());
            return same
                    ? Optional.empty()
                    : Optional.of(new Difference.Effect(
                            outcome.template().id(),
                            policyBefore,
                            outcome.policy(),
                            String.join("; ", problems),
                            copies,
                            notes));
        }

        private boolean isEvictedFrom(String cluster) {
            Binding binding = earlier == null ? null : earlier.outcome().binding();
            return binding != null
                    && binding.spec().target(cluster).isPresent()
                    && after.fleet()
                            .cluster(cluster)
                            .filter(found -> Evictions.threatens(binding, found))
                            .isPresent();
        }

        /** The hub learns of a member's own object only by running into it. */
        private List<String> aboutTakeovers(List<CopyChange> copies) {
            Outcome outcome = later.outcome();
            var notes = new ArrayList<String>();
            if (outcome.detected().verdict().outcome() == Verdict.Outcome.PREEMPTED) {
                notes.add(outcome.policy() + " would take over from the policy that holds it");
            }
            List<String> created = copies.stream()
                    .filter(copy -> copy.action() == Action.CREATE)
                    .map(CopyChange::cluster)
                    .filter(cluster -> after.render(later, cluster)
                            .filter(rendered -> overwrites(rendered.work()))
                            .isPresent())
                    .toList();
            if (!created.isEmpty()) {
                notes.add("it would take over any object of its name in " + String.join(", ", created));
            }
            return notes;
        }

        private static boolean overwrites(Work work) {
            return work.manifests()
                    .get(0)
                    .tree()
                    .at("/metadata/annotations")
                    .path(Annotations.CONFLICT_RESOLUTION)
                    .asString("")
                    .equals(ConflictResolution.OVERWRITE.annotationValue());
        }

        /** Whether the member is known to have an object of its own by the template's name. */
        private boolean isNameTakenIn(String cluster) {
            Outcome outcome = later.outcome();
            Stream<String> ofWork = after.storedWork(outcome, cluster).stream()
                    .flatMap(work -> work.status().conditions().stream())
                    .map(Condition::message);
            Stream<String> ofBinding = Stream.ofNullable(outcome.binding())
                    .flatMap(binding -> binding.status().aggregatedStatus().stream())
                    .filter(report -> report.clusterName().equals(cluster))
                    .map(MemberStatus::appliedMessage);
            return Stream.concat(ofWork, ofBinding).anyMatch(message -> message.contains(Work.NAME_TAKEN));
        }

        private Optional<String> aboutStages() {
            Outcome outcome = later.outcome();
            List<String> stages = after.stagesOf(outcome);
            if (earlier == null || stages.isEmpty()) {
                return Optional.empty();
            }
            String revision = after.revisionOf(outcome);
            String listed = String.join("; then ", stages);
            if (revision.equals(before.revisionOf(earlier.outcome()))) {
                return Optional.of("later edits roll out in stages: " + listed)
                        .filter(ignored -> !stages.equals(before.stagesOf(earlier.outcome())));
            }
            if (before.stagesOf(earlier.outcome()).isEmpty()) {
                return Optional.of(
                        "this edit may not be staged, since its rollout policy is new; apply the policy first");
            }
            boolean stable = after.staged()
                    .stateOf(outcome.template())
                    .flatMap(state -> state.revision(state.stable()))
                    .filter(entry -> entry.digest().equals(revision))
                    .isPresent();
            return Optional.of(
                    stable ? "every copy returns to the stable revision at once" : "it rolls out in stages: " + listed);
        }

        private Optional<CopyChange> change(String cluster, Fate fate) {
            if (fate.leaves()) {
                Action action = fate instanceof Fate.Release ? Action.RELEASE : Action.DELETE;
                return Optional.of(new CopyChange(cluster, action, shareBefore(cluster), 0, List.of()));
            }
            return after.render(later, cluster).flatMap(rendered -> update(cluster, rendered.work()));
        }

        private Optional<CopyChange> update(String cluster, Work wanted) {
            int share = later.outcome().share(cluster);
            Optional<Work> old = oldWork(cluster);
            if (isNameTakenIn(cluster)
                    && overwrites(wanted)
                    && old.filter(Comparison::overwrites).isEmpty()) {
                return Optional.of(new CopyChange(cluster, Action.TAKE_OVER, 0, share, List.of()));
            }
            if (old.isEmpty()) {
                return Optional.of(new CopyChange(cluster, Action.CREATE, 0, share, List.of()));
            }
            List<FieldChange> fields = FieldChange.between(content(old.get()), content(wanted));
            return fields.isEmpty() && shareBefore(cluster) == share
                    ? Optional.empty()
                    : Optional.of(new CopyChange(cluster, Action.CHANGE, shareBefore(cluster), share, fields));
        }

        /** What the member holds, as far as the snapshot can tell. */
        private Optional<Work> oldWork(String cluster) {
            return earlier == null
                            || fateBefore(cluster)
                                    .filter(fate -> !fate.leaves())
                                    .isEmpty()
                    ? Optional.empty()
                    : before.work(earlier, cluster)
                            .or(() ->
                                    before.tryRender(earlier.outcome(), cluster).map(Rendered::work));
        }

        private Optional<Fate> fateBefore(String cluster) {
            return Optional.ofNullable(earlier).map(delivery -> delivery.fates().get(cluster));
        }

        private int shareBefore(String cluster) {
            return earlier == null ? 0 : earlier.outcome().share(cluster);
        }

        private static ObjectNode content(Work work) {
            ObjectNode manifest = work.manifests().get(0).tree();
            for (String field : List.of("labels", "annotations")) {
                ObjectNode entries = manifest.withObjectProperty("metadata").withObjectProperty(field);
                entries.remove(entries.propertyNames().stream()
                        .filter(BOOKKEEPING.asMatchPredicate())
                        .toList());
            }
            return manifest;
        }
    }
}
