package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.fate.JobLedger.End;
import dev.flotilla.fate.JobLedger.Entry;
import dev.flotilla.matching.Shares;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The part of {@link Fates} that knows Jobs. A Job is work to be done once, so its binding only says where work may
 * go: what goes there is the total, less what the {@link JobLedger} has as done and what the open runs answer for.
 *
 * <p>{@link JobAllotment} counts that work. A member cannot change a Job's completions, nor hold two Jobs of one name,
 * so work moves only into a new run in a cluster that has none open.
 */
public final class JobRuns {
    /** What is to happen in one cluster. */
    enum Step {
        /** It gets a new run. */
        START,
        /** Its copy follows the template. */
        STAY,
        /** It is no longer placed there, but no cluster is free to take its work. */
        FINISH,
        /** Its pods are ended, so that its count of successes is final. */
        STOP,
        /** Its run is over, which the ledger must say before its Work goes. */
        RECORD,
        /** Its run is over, and its copy goes. */
        LEAVE,
        /** It may get work that another run has yet to give up. */
        AWAIT,
        /** It is placed there, and nothing is left for it. */
        IDLE
    }

    private record Run(Copy copy, JobCopy job) {
        String cluster() {
            return copy.cluster();
        }

        boolean hasEnded() {
            return JobLedger.endOf(copy.seen().tree()).isPresent();
        }

        /** A refusal may be a passing one, so it settles the matter only if the member has no copy. */
        boolean hasStopped() {
            Seen seen = copy.seen();
            return job.paused()
                    && job.answered()
                    && (seen.applied() ? seen.tree().path("active").asInt(0) == 0 : seen.status() == null);
        }
    }

    private final BindingSpec spec;
    private final Function<String, Optional<Cluster>> clusters;
    private final boolean settled;
    private final JobLedger stored;
    private final boolean finished;
    private final JobAllotment allotment;
    private final boolean keepsCopies;
    private final NavigableMap<String, Run> runs = new TreeMap<>();
    private final NavigableSet<String> placed = new TreeSet<>();
    private final NavigableMap<String, Step> steps = new TreeMap<>();
    private final Map<String, Integer> allotments = new HashMap<>();
    private final Map<String, Integer> parallelism = new HashMap<>();
    private JobLedger ledger;

    private JobRuns(
            Unstructured template,
            JobLedger stored,
            BindingSpec spec,
            List<Copy> copies,
            Function<String, Optional<Cluster>> clusters,
            boolean settled) {
        ObjectNode job = template.tree();
        this.spec = spec;
        this.clusters = clusters;
        this.settled = settled;
        this.stored = stored;
        ledger = stored;
        finished = JobLedger.endOf(job.path("status")).isPresent();
        keepsCopies = Boolean.TRUE.equals(spec.preserveResourcesOnDeletion())
                || template.metadata().label(Labels.DELETION_PROTECTED).equals("Always");
        for (Copy copy : copies) {
            JobCopy own = copy.job();
            if (own != null && own.templateUid().equals(stored.uid())) {
                runs.merge(
                        copy.cluster(),
                        new Run(copy, own),
                        (one, other) -> one.copy().withdrawn() ? other : one);
            }
        }
        for (String name : spec.deliveredTo()) {
            if (clusters.apply(name)
                    .filter(cluster -> !cluster.metadata().terminating())
                    .isPresent()) {
                placed.add(name);
            }
        }
        boolean wasDivided = stored.divided()
                || runs.values().stream().anyMatch(run -> run.job().share() > 0);
        allotment = new JobAllotment(job, spec, placed, wasDivided);
    }

    public static boolean isJob(Gvk kind) {
        return kind.equals(Kinds.JOB.gvk());
    }

    /** What is to be done now. Empty unless it is a Job that stays, with a binding and a ledger that can be read. */
    public static Optional<JobRuns> now(
            @Nullable Unstructured template,
            @Nullable Binding binding,
            List<Copy> copies,
            Function<String, Optional<Cluster>> clusters) {
        return of(template, binding, copies, clusters, false);
    }

    /** The same, once the runs that must stop have, at their last report. */
    public static Optional<JobRuns> settled(
            @Nullable Unstructured template,
            @Nullable Binding binding,
            List<Copy> copies,
            Function<String, Optional<Cluster>> clusters) {
        return of(template, binding, copies, clusters, true);
    }

    /** The template's metadata once a copy that leaves with its binding is on record, for the binding after it. */
    public static Meta withAbandoned(Unstructured template, Copy copy) {
        JobCopy job = copy.job();
        if (job == null
                || template.metadata().terminating()
                || JobLedger.endOf(template.tree().path("status")).isPresent()) {
            return template.metadata();
        }
        return JobLedger.on(template)
                .filter(ledger -> ledger.find(copy.cluster(), job.run()).isEmpty())
                .map(ledger ->
                        ledger.with(Entry.of(copy, job), job.share() > 0, 0).writtenOn(template.metadata()))
                .orElse(template.metadata());
    }

    private static Optional<JobRuns> of(
            @Nullable Unstructured template,
            @Nullable Binding binding,
            List<Copy> copies,
            Function<String, Optional<Cluster>> clusters,
            boolean settled) {
        if (template == null
                || binding == null
                || !isJob(template.gvk())
                || template.metadata().terminating()
                || binding.metadata().terminating()) {
            return Optional.empty();
        }
        return JobLedger.on(template)
                .map(ledger -> new JobRuns(template, ledger, binding.spec(), copies, clusters, settled).decide());
    }

    /** The template's metadata with the runs that have just ended. Until that is written, nothing follows from them. */
    public Meta recordedOn(Meta template) {
        return ledger.equals(stored) ? template : ledger.writtenOn(template);
    }

    /** Empty for a cluster whose Work is not to be written. */
    public Optional<JobPart> partOf(String cluster) {
        Step step = steps.get(cluster);
        Run run = runs.get(cluster);
        Integer pods = parallelism.get(cluster);
        OptionalInt atOnce = pods == null ? OptionalInt.empty() : OptionalInt.of(pods);
        // An Indexed Job may be resized, unless it is one that Karmada split up.
        boolean fixed = !allotment.indexed() || (spec.divided() && (runs.size() > 1 || ledger.any(End.COMPLETE)));
        if (step == Step.START) {
            int share = allotment.byCompletions() ? allotments.getOrDefault(cluster, 0) : 0;
            return Optional.of(new JobPart(ledger.nextRun(cluster), share, atOnce, fixed, false));
        }
        return run == null || !(step == Step.STAY || step == Step.FINISH || step == Step.STOP)
                ? Optional.empty()
                : Optional.of(new JobPart(run.job().run(), run.job().share(), atOnce, fixed, step == Step.STOP));
    }

    /** Whether a Work is to be created, which a stale ledger must never cause. */
    public boolean makesWork() {
        return steps.containsValue(Step.START)
                || runs.values().stream()
                        .anyMatch(run -> run.copy().withdrawn() && steps.get(run.cluster()) == Step.STAY);
    }

    /** The clusters that have a copy to keep, or are to get one. */
    public Set<String> holders() {
        var holders = new TreeSet<>(steps.keySet());
        holders.removeIf(name -> steps.get(name) == Step.IDLE || steps.get(name) == Step.LEAVE);
        return holders;
    }

    /** Whether a cluster has a run that has not ended. */
    public boolean isOpenIn(String cluster) {
        Run run = runs.get(cluster);
        return run != null && isOpen(run);
    }

    /** Whether there is work that no run has done or answers for. */
    public boolean owesWork() {
        return remainder() > 0;
    }

    /** The runs that have ended. */
    public List<Entry> ended() {
        return ledger.runs();
    }

    /** Whether the successes of a run that was stopped are part of the total, and so not repeated. */
    public boolean keepsPartialWork() {
        return allotment.byCompletions();
    }

    SortedMap<String, Step> steps() {
        return steps;
    }

    private JobRuns decide() {
        runs.values().stream().filter(run -> isOpen(run) && run.hasEnded()).forEach(this::close);
        List<Run> displaced = runs.values().stream()
                .filter(run -> isOpen(run) && !placed.contains(run.cluster()))
                .toList();
        // All are judged on the same state, before any is closed.
        displaced.forEach(run -> steps.put(run.cluster(), ofDisplaced(run)));
        displaced.stream()
                .filter(run -> steps.get(run.cluster()) == Step.RECORD)
                .forEach(this::close);
        for (Run run : runs.values()) {
            if (isOpen(run)) {
                // Once the Job is over, a Work that its member has not taken yet must not start it.
                boolean unstarted = run.copy().withdrawn() || run.copy().seen().status() == null;
                steps.putIfAbsent(run.cluster(), isOver() && unstarted ? Step.LEAVE : Step.STAY);
            } else {
                steps.put(run.cluster(), ofClosed(run));
            }
        }
        allot();
        placed.forEach(name -> steps.putIfAbsent(name, mayTake(name) && isInFlux() ? Step.AWAIT : Step.IDLE));
        spreadParallelism();
        return this;
    }

    /** A template that has finished says all that the ledger could, so nothing more is recorded. */
    private boolean isOpen(Run run) {
        return !(finished && run.hasEnded())
                && ledger.find(run.cluster(), run.job().run()).isEmpty();
    }

    private void close(Run run) {
        ledger = ledger.with(
                Entry.of(run.copy(), run.job()),
                allotment.byCompletions(),
                allotment.takers().size());
    }

    private boolean isOver() {
        return finished || ledger.any(End.FAILED);
    }

    private boolean isRecorded() {
        return settled || ledger.equals(stored);
    }

    private boolean isInFlux() {
        return !isOver() && (steps.containsValue(Step.STOP) || (owesWork() && !isRecorded()));
    }

    private Step ofDisplaced(Run run) {
        if (finished) {
            return Step.LEAVE;
        }
        Cluster cluster = clusters.apply(run.cluster()).orElse(null);
        // Deleting its Work is how a person overrules a wait.
        if (cluster == null
                || run.copy().withdrawn()
                || (cluster.fenced() && cluster.metadata().terminating())) {
            return Step.RECORD;
        }
        if (spec.dispatchSuspendedOn(run.cluster()) || !mustGo(cluster)) {
            return Step.FINISH;
        }
        boolean lost = !isUp(cluster) && (cluster.fenced() || !Move.stopsFirst(spec, run.copy()));
        return lost || run.hasStopped() || (settled && isUp(cluster)) ? Step.RECORD : Step.STOP;
    }

    /** For a mere change of placement, pods are ended only if their work can go on elsewhere at once. */
    private boolean mustGo(Cluster cluster) {
        if (isOver() || held(placed::contains) >= allotment.undone(ledger)) {
            return true;
        }
        // Nothing takes over from a Job that is paused at no pods, but what it has done must be counted before it goes.
        if (cluster.metadata().terminating() && spec.replicas() == 0) {
            return true;
        }
        if (cluster.draining() || spec.evictionFrom(cluster.name()).isPresent()) {
            return !allotment.takers().isEmpty();
        }
        return allotment.takers().stream()
                .filter(name -> mayTake(name) && isWritable(name))
                .anyMatch(name -> !runs.containsKey(name) || !isUp(cluster));
    }

    private Step ofClosed(Run run) {
        boolean stopped = ledger.find(run.cluster(), run.job().run())
                .filter(entry -> entry.end() == End.STOPPED)
                .isPresent();
        if (placed.contains(run.cluster()) && !run.copy().withdrawn() && !stopped) {
            return Step.STAY;
        }
        boolean onRecord = settled
                || finished
                || stored.find(run.cluster(), run.job().run()).isPresent();
        return onRecord ? Step.LEAVE : Step.RECORD;
    }

    /** Gives out the remainder: to clusters with no copy if there are any, else in place of copies that have finished. */
    private void allot() {
        // What several clusters give up at once is given out together, since a cluster takes only one run.
        boolean moreToCome = allotment.byCompletions()
                && steps.entrySet().stream()
                        .anyMatch(each -> each.getValue() == Step.STOP && isWritable(each.getKey()));
        if (!owesWork() || !isRecorded() || moreToCome) {
            return;
        }
        List<String> able = allotment.takers().stream()
                .filter(name -> mayTake(name) && (!runs.containsKey(name) || isWritable(name)))
                .toList();
        List<String> free =
                able.stream().filter(name -> steps.get(name) != Step.STAY).toList();
        allotment.shareOut((int) remainder(), free.isEmpty() ? able : free).forEach((name, amount) -> {
            if (amount > 0) {
                allotments.put(name, amount);
                steps.put(name, settled || !runs.containsKey(name) ? Step.START : Step.LEAVE);
            }
        });
    }

    /** A second run needs the first one's object out of the way. */
    private boolean mayTake(String name) {
        return allotment.takers().contains(name)
                && !isOpenIn(name)
                && ledger.runs().stream()
                        .filter(entry -> entry.cluster().equals(name))
                        .noneMatch(entry -> keepsCopies || (!allotment.byCompletions() && entry.end() == End.COMPLETE));
    }

    private boolean isWritable(String name) {
        return !spec.dispatchSuspendedOn(name)
                && clusters.apply(name).filter(JobRuns::isUp).isPresent();
    }

    /** One that has never been probed, as in a plan's files, is given the benefit of the doubt. */
    private static boolean isUp(Cluster cluster) {
        return cluster.ready() || cluster.status().conditions().isEmpty();
    }

    private long remainder() {
        return isOver() ? 0 : Math.max(0, allotment.undone(ledger) - held(name -> true));
    }

    /** What the open runs in some clusters answer for. */
    private long held(Predicate<String> where) {
        return runs.values().stream()
                .filter(run -> isOpen(run) && where.test(run.cluster()))
                .mapToLong(run -> allotment.heldBy(run.job()))
                .sum();
    }

    /** Where the runs are not where the binding has its shares, the parallelism follows the runs. */
    private void spreadParallelism() {
        List<String> running = steps.keySet().stream()
                .filter(name -> steps.get(name) == Step.START
                        || (isOpenIn(name) && (steps.get(name) == Step.STAY || steps.get(name) == Step.FINISH)))
                .toList();
        boolean asPlaced = allotment.takers().containsAll(running)
                && allotment.takers().stream().noneMatch(name -> steps.get(name) == Step.IDLE);
        if (Shares.counted(spec) && !asPlaced && !isOver()) {
            parallelism.putAll(allotment.parallelismOf(running));
        }
    }
}
