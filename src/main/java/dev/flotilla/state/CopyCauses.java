package dev.flotilla.state;

import dev.flotilla.api.core.Listing;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.state.CopyState.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds what is amiss in the members. Each cause names every cluster of which it is true. */
final class CopyCauses {
    /** For how long pods that name no fault may take to start, before their workload is called unhealthy. */
    static final Duration TIME_TO_START = Duration.ofMinutes(2);

    private static final int MOST_REASONS = 3;
    private static final Set<String> STUCK_LEFTOVERS =
            Set.of(Fate.Reason.PROTECTED.label(), Fate.Reason.STRANDED.label());

    private final Evidence evidence;
    private final List<CopyState> copies;
    private final List<Cause> causes = new ArrayList<>();

    CopyCauses(Evidence evidence, List<CopyState> copies) {
        this.evidence = evidence;
        this.copies = copies;
    }

    List<Cause> all() {
        ofDelivery();
        ofHealth();
        ofLeaving();
        return causes;
    }

    /** For a workload of which nothing else is true. */
    Cause settled() {
        List<CopyState> wanted = where(CopyState::wanted);
        List<CopyState> kept = where(copy -> !copy.wanted());
        String text;
        if (wanted.isEmpty()) {
            text = "it needs no copy at present";
        } else if (wanted.stream().allMatch(copy -> copy.report().judged())) {
            text = "every copy is applied and healthy";
        } else {
            text = "every copy is applied; its kind has no notion of health";
        }
        return new Cause(State.SETTLED, kept.isEmpty() ? text : text + "; a leftover stays in " + names(kept), "");
    }

    Optional<Instant> expiry() {
        return copies.stream().flatMap(copy -> startsUntil(copy).stream()).min(Comparator.naturalOrder());
    }

    private void ofDelivery() {
        Predicate<CopyState> recovering =
                copy -> copy.phase() == Phase.FAILED && copy.message().contains(Work.RECOVERY_WOULD);
        add(
                State.HELD,
                recovering,
                found -> "the copy in " + names(found) + " is left as it is, since the hub is restored or new",
                "Review with flotilla recovery status, and go on with flotilla recovery accept.");
        add(
                State.FAILING,
                recovering.negate().and(copy -> copy.phase() == Phase.FAILED && copy.away() == null),
                found -> "its copy is refused in " + names(found) + older(found) + ": "
                        + reasons(found, copy -> List.of(copy.message())),
                "Remove the cause in the member or in the template. It is tried again by itself.");
        add(
                State.UNKNOWN,
                copy -> copy.away() != null && copy.phase() != Phase.KEPT,
                found -> found.stream()
                        .map(CopyCauses::absence)
                        .collect(Collectors.joining(" and ", "the cluster ", ", so the figures from there are old")),
                "Restore the cluster, or drain it.");
        String resume = "Remove the suspension from the policy.";
        add(
                State.HELD,
                copy -> copy.phase() == Phase.HELD_BACK,
                found -> "a change is held back from " + names(found) + ", since dispatch is suspended",
                resume);
        add(
                State.HELD,
                copy -> copy.phase() == Phase.SUSPENDED,
                found -> "dispatch to " + names(found) + " is suspended, so any change is held back",
                resume);
        add(
                State.DRIFTED,
                copy -> copy.wanted() && !copy.report().drift().isEmpty(),
                found -> "its copy in " + names(found) + " has drifted: "
                        + reasons(
                                found,
                                copy -> copy.report().drift().stream()
                                        .map(Drift::subject)
                                        .toList()),
                "Undo that in the member, put it in the template, or let a DriftPolicy ignore it.");
        add(
                State.PROGRESSING,
                copy -> copy.phase() == Phase.PENDING && copy.away() == null,
                found -> "the copy in " + names(found) + " is not applied yet",
                "");
    }

    private void ofHealth() {
        Predicate<CopyState> ill = copy -> copy.wanted() && copy.health() == Health.UNHEALTHY;
        add(
                State.UNHEALTHY,
                ill.and(copy -> startsUntil(copy).isEmpty()),
                found -> {
                    String reasons = reasons(found, copy -> copy.report().reasons());
                    return "it is unhealthy in " + withCounts(found) + (reasons.isEmpty() ? "" : ": " + reasons);
                },
                "Correct what the member names. Its events there tell more.");
        add(
                State.PROGRESSING,
                copy -> startsUntil(copy).isPresent(),
                found -> "its pods are starting in " + withCounts(found),
                "");
        add(
                State.PROGRESSING,
                copy -> copy.applied()
                        && copy.away() == null
                        && copy.report().judged()
                        && copy.health() == Health.UNKNOWN,
                found -> "its health in " + names(found) + " has not been reported",
                "If this lasts, look for a failing script among the customizations.");
    }

    private void ofLeaving() {
        BindingSpec spec = evidence.binding().spec();
        boolean told = evidence.condition(BindingStatus.MOVE_WAITING)
                .filter(waiting -> waiting.reason().equals(BindingStatus.DELETION_HELD))
                .isPresent();
        add(
                State.HELD,
                copy -> copy.phase() == Phase.BRAKED && !told,
                found -> "a deletion budget holds the copy in " + names(found),
                BindingCauses.BRAKE_ADVICE);
        add(
                State.HELD,
                copy -> copy.phase() == Phase.KEPT && STUCK_LEFTOVERS.contains(copy.message()),
                found -> "the copy in " + names(found) + " is no longer wanted, but is "
                        + found.get(0).message(),
                "Take the template's deletion-protected label off, or let its policy use another cluster.");
        Predicate<CopyState> leaving = copy -> copy.phase() == Phase.DELETING
                && spec.evictionFrom(copy.cluster()).isEmpty();
        add(
                State.HELD,
                leaving.and(copy -> spec.dispatchSuspendedOn(copy.cluster())),
                found -> "the removal of the copy in " + names(found) + " is held back, since dispatch is suspended",
                "Remove the suspension from the policy.");
        add(
                State.PROGRESSING,
                leaving.and(copy -> !spec.dispatchSuspendedOn(copy.cluster())),
                found -> "the copy in " + names(found) + " is no longer wanted, and has yet to go",
                "");
    }

    /** Only Kubernetes' own workloads get this time, since only their pods would name a fault at once. */
    private Optional<Instant> startsUntil(CopyState copy) {
        Instant since = copy.report().unhealthySince();
        if (since == null
                || !copy.wanted()
                || copy.away() != null
                || !evidence.kind().group().equals("apps")) {
            return Optional.empty();
        }
        return Optional.of(since.plus(TIME_TO_START))
                .filter(end ->
                        evidence.now().isBefore(end) && copy.report().faults().isEmpty());
    }

    private void add(State state, Predicate<CopyState> affected, Function<List<CopyState>, String> text, String next) {
        List<CopyState> found = where(affected);
        if (!found.isEmpty()) {
            causes.add(new Cause(state, text.apply(found), next));
        }
    }

    private List<CopyState> where(Predicate<CopyState> test) {
        // Not a stream: this runs a dozen times for each workload of a fleet, and mostly finds nothing.
        var found = new ArrayList<CopyState>(0);
        for (CopyState copy : copies) {
            if (test.test(copy)) {
                found.add(copy);
            }
        }
        return found;
    }

    private static String absence(CopyState copy) {
        Instant since = Objects.requireNonNull(copy.away()).lastTransitionTime();
        return copy.cluster() + (since == null ? " is away" : " has been away since " + since);
    }

    private static String older(List<CopyState> found) {
        return found.stream().anyMatch(copy -> copy.report().exists()) ? ", where older content runs" : "";
    }

    private static String names(List<CopyState> found) {
        return found.stream().map(CopyState::cluster).collect(Collectors.joining(", "));
    }

    private static String withCounts(List<CopyState> found) {
        return found.stream()
                .map(copy -> copy.cluster() + (copy.readiness().isEmpty() ? "" : " (" + copy.readiness() + ")"))
                .collect(Collectors.joining(", "));
    }

    private static String reasons(List<CopyState> found, Function<CopyState, List<String>> of) {
        List<String> all = found.stream()
                .flatMap(copy -> of.apply(copy).stream())
                .distinct()
                .toList();
        return Listing.CLAUSES.counted(all, MOST_REASONS, reason -> reason);
    }
}
