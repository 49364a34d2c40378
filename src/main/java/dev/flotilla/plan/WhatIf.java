package dev.flotilla.plan;

import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.plan.Difference.Action;
import dev.flotilla.plan.Difference.CopyChange;
import dev.flotilla.render.FieldChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Predicts what a change would do to the members, by planning a snapshot without and with it. */
public final class WhatIf {
    /** Marks that the control plane keeps for itself, whose changes would only bury the user's. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("(cluster)?(propagationpolicy|resourcebinding)\\.karmada\\.io/.*"
                    + "|work\\.karmada\\.io/(name|namespace|permanent-id)"
                    + "|resourcetemplate\\.karmada\\.io/(uid|generation|managed-labels|managed-annotations)");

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
     * @param changes objects to apply, from {@link Inputs}
     * @param withoutClusters clusters to take as lost, with all their copies
     * @throws IllegalArgumentException if one of those does not exist
     */
    public Difference predict(Snapshot hub, Snapshot changes, Set<String> withoutClusters, Instant now) {
        Plan before = present.plan(hub, now);
        Plan after = future.plan(without(Overlay.apply(before.settled(), changes), withoutClusters), now);
        boolean sameRules = changes.overrides().isEmpty()
                && changes.customizations().isEmpty()
                && changes.clusters().isEmpty();
        var effects = new ArrayList<Difference.Effect>();
        for (Outcome outcome : after.outcomes()) {
            Outcome earlier = before.outcome(outcome.template().id()).orElse(null);
            boolean untouched = sameRules
                    && earlier != null
                    && earlier.template().equals(outcome.template())
                    && Objects.equals(earlier.binding(), outcome.binding())
                    && before.holders(earlier).equals(after.holders(outcome));
            if (!untouched) {
                new Comparison(before, earlier, after, outcome).effect().ifPresent(effects::add);
            }
        }
        return new Difference(effects);
    }

    /** The snapshot less those clusters. */
    public static Snapshot without(Snapshot snapshot, Set<String> clusters) {
        for (String name : clusters) {
            if (snapshot.clusters().stream().noneMatch(cluster -> cluster.name().equals(name))) {
                throw new IllegalArgumentException("there is no cluster named " + name);
            }
        }
        return snapshot.withClusters(snapshot.clusters().stream()
                .filter(cluster -> !clusters.contains(cluster.name()))
                .toList());
    }

    /** One template, before and after. */
    private record Comparison(Plan before, @Nullable Outcome earlier, Plan after, Outcome later) {
        Optional<Difference.Effect> effect() {
            Set<String> had = earlier == null ? Set.of() : Set.copyOf(before.holders(earlier));
            Set<String> wasRefreshed = earlier == null ? Set.of() : Set.copyOf(before.refreshed(earlier));
            Set<String> has = Set.copyOf(after.holders(later));
            Set<String> refreshed = Set.copyOf(after.refreshed(later));
            var copies = new ArrayList<CopyChange>();
            boolean sharesDelivered = true;
            for (String cluster : has) {
                Optional<Work> wanted =
                        refreshed.contains(cluster) ? after.tryRender(later, cluster) : Optional.empty();
                Optional<Work> old =
                        had.contains(cluster) ? oldWork(cluster, wasRefreshed.contains(cluster)) : Optional.empty();
                wanted.flatMap(work -> update(cluster, old, work)).ifPresent(copies::add);
                sharesDelivered &=
                        wanted.isPresent() || (old.isPresent() && shareBefore(cluster) == later.share(cluster));
            }
            for (String cluster : had) {
                // An old copy goes only once every remaining cluster has been given its share.
                if (!has.contains(cluster) && (sharesDelivered || !after.fleet().has(cluster))) {
                    removal(cluster).ifPresent(copies::add);
                }
            }
            copies.sort(Comparator.comparing(CopyChange::cluster));
            List<String> suspended = copies.stream()
                    .map(CopyChange::cluster)
                    .filter(cluster -> suspends(later, cluster) && after.fleet().has(cluster))
                    .toList();
            copies.removeIf(copy -> suspended.contains(copy.cluster()));
            var problems = new ArrayList<>(after.problems(later));
            if (!suspended.isEmpty()) {
                problems.add("held back in " + String.join(", ", suspended) + ": dispatch is suspended");
            }
            String policyBefore = earlier == null ? "" : earlier.policy();
            boolean same = copies.isEmpty()
                    && policyBefore.equals(later.policy())
                    && problems.equals(earlier == null ? List.of() : before.problems(earlier));
            return same
                    ? Optional.empty()
                    : Optional.of(new Difference.Effect(
                            later.template().id(), policyBefore, later.policy(), String.join("; ", problems), copies));
        }

        /** What the member holds, as far as the snapshot can tell. */
        private Optional<Work> oldWork(String cluster, boolean refreshed) {
            Outcome outcome = Objects.requireNonNull(earlier);
            return refreshed
                    ? before.tryRender(outcome, cluster).or(() -> before.storedWork(outcome, cluster))
                    : before.storedWork(outcome, cluster).or(() -> before.tryRender(outcome, cluster));
        }

        private Optional<CopyChange> removal(String cluster) {
            Binding binding = later.binding();
            boolean clusterStays = after.fleet().has(cluster);
            if (binding == null && clusterStays) {
                // A Namespace that stops propagating is not taken back.
                return Optional.empty();
            }
            boolean preserved =
                    binding != null && Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion());
            return Optional.of(new CopyChange(
                    cluster, preserved ? Action.RELEASE : Action.DELETE, shareBefore(cluster), 0, List.of()));
        }

        private Optional<CopyChange> update(String cluster, Optional<Work> old, Work wanted) {
            if (old.isEmpty()) {
                return Optional.of(new CopyChange(cluster, Action.CREATE, 0, later.share(cluster), List.of()));
            }
            List<FieldChange> fields = FieldChange.between(content(old.get()), content(wanted));
            return fields.isEmpty() && shareBefore(cluster) == later.share(cluster)
                    ? Optional.empty()
                    : Optional.of(
                            new CopyChange(cluster, Action.CHANGE, shareBefore(cluster), later.share(cluster), fields));
        }

        private int shareBefore(String cluster) {
            return earlier == null ? 0 : earlier.share(cluster);
        }

        private static boolean suspends(Outcome outcome, String cluster) {
            return outcome.binding() != null && outcome.binding().spec().dispatchSuspendedOn(cluster);
        }

        private static ObjectNode content(Work work) {
            ObjectNode manifest = work.manifests().get(0).tree();
            for (String field : List.of("labels", "annotations")) {
                ObjectNode marks = manifest.withObjectProperty("metadata").withObjectProperty(field);
                marks.remove(marks.propertyNames().stream()
                        .filter(BOOKKEEPING.asMatchPredicate())
                        .toList());
            }
            return manifest;
        }
    }
}
