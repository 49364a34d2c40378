package dev.flotilla.room;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Seen;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Keeps the {@link RoomBook} in step with the hub. It does nothing until a placement first asks for room.
 *
 * <p>A replica is claimed from when it is placed until a survey that began after its copy reported the pod.
 */
public final class Rooms implements Controller {
    /** A summary is written only when it changes, so one that has not is taken to be at most this old. */
    private static final Duration OLDEST_SURVEY = Duration.ofSeconds(30);

    /** What a copy that does not count its pods is given to make them, once it has reported anything. */
    private static final Duration TIME_TO_START = Duration.ofSeconds(15);

    private static final Duration LONGEST_DOUBT = Duration.ofMinutes(1);
    private static final Duration GATHERING_TIME = Duration.ofMillis(100);
    private static final Duration NEXT_LOOK = Duration.ofSeconds(5);

    /**
     * How far a share has come.
     *
     * @param counted how much of it the survey shows
     * @param started how much of it the copy reports, which a survey shows if it begins after {@code since}
     */
    private record Progress(int counted, int started, Instant since) {}

    /** A Cluster's summary, and the survey that holds until it changes: our own, or that summary when first seen. */
    private record Reported(RoomReport report, Surveys.Survey survey) {}

    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Surveys surveys;
    private final Demands demands;
    private final InstantSource clock;
    private final Job keeping;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final Set<Key> changedBindings = new ConcurrentSkipListSet<>();
    private final Set<String> changedClusters = new ConcurrentSkipListSet<>();
    private final AtomicBoolean roomAppeared = new AtomicBoolean();
    private volatile boolean active;

    // Guarded by this.
    private final RoomBook book = new RoomBook();
    private final Map<Key, Binding> reserved = new HashMap<>();

    /** The reservations whose write is over, and since when it is in doubt; {@link Instant#MIN} if it is not. */
    private final Map<Key, Instant> doubted = new ConcurrentHashMap<>();

    private final Map<Key, Map<String, Progress>> progress = new HashMap<>();
    private final Map<String, Reported> reported = new HashMap<>();
    private final Map<String, Instant> surveyedAt = new HashMap<>();

    /** The bindings with pods that no survey shows yet. */
    private final Set<Key> awaitingSurvey = new TreeSet<>();

    public Rooms(
            Bindings bindings,
            Works works,
            Clusters clusters,
            Surveys surveys,
            Demands demands,
            InstantSource clock,
            Dispatcher dispatcher,
            MeterRegistry meters) {
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.surveys = surveys;
        this.demands = demands;
        this.clock = clock;
        keeping = dispatcher.standbyJob("room", Names.HUB, this::keep);
        Gauge.builder("flotilla.room.claimed.pods", this::claimedPods)
                .description("Pods that are placed, and that their members' figures do not show yet")
                .register(meters);
    }

    @Override
    public void watch() {
        bindings.indexWith(change -> {
            if (active) {
                // Whatever became of a write in doubt, the cache now has that or something later.
                doubted.replace(change.latest().key(), Instant.MIN);
                note(changedBindings, change.latest().key());
            }
        });
        works.onChange(change -> noteBindingOf(change.latest()));
        works.status().onSubmit(this::noteBindingOf);
        clusters.indexWith(change -> note(changedClusters, change.latest().name()));
        surveys.onProbe(cluster -> note(changedClusters, cluster));
        demands.onChange(() -> {
            if (active) {
                roomAppeared.set(true);
                keeping.after(GATHERING_TIME);
            }
        });
    }

    /** Hears when a workload that did not fit may now. */
    public void onRoom(Runnable listener) {
        listeners.add(listener);
    }

    public Demands demands() {
        return demands;
    }

    /** What the clusters that tell more than totals have left. From the first call on, that is kept track of. */
    public synchronized Map<String, Room> now() {
        if (!active) {
            active = true;
            clusters.cached().forEach(cluster -> changedClusters.add(cluster.name()));
            bindings.cached().forEach(binding -> changedBindings.add(binding.key()));
            keeping.after(GATHERING_TIME);
        }
        catchUp();
        return book.rooms();
    }

    /** Like {@link #now}, but empty if nothing has been placed by room. */
    public Map<String, Room> ifKept() {
        return active ? now() : Map.of();
    }

    /** Counts a placement that is about to be written. */
    public synchronized void reserve(Binding placed) {
        if (doubted.remove(placed.key(), Instant.MIN)) {
            reserved.remove(placed.key());
        }
        reserved.merge(placed.key(), placed, (earlier, later) -> {
            var shares = new TreeMap<>(earlier.spec().shares());
            later.spec().shares().forEach((cluster, share) -> shares.merge(cluster, share, Math::max));
            return later.withSpec(later.spec()
                    .withClusters(shares.entrySet().stream()
                            .map(share -> new TargetCluster(share.getKey(), share.getValue()))
                            .toList()));
        });
        note(changedBindings, placed.key());
    }

    /**
     * For when the write is over.
     *
     * @param unanswered whether it may have landed although the cache does not show it
     */
    public synchronized void release(Key binding, boolean unanswered) {
        if (reserved.containsKey(binding)) {
            doubted.merge(
                    binding,
                    unanswered ? clock.instant() : Instant.MIN,
                    (earlier, later) -> unanswered ? later : earlier);
            note(changedBindings, binding);
        }
    }

    private void noteBindingOf(Work work) {
        if (active) {
            work.binding().ifPresent(key -> note(changedBindings, key));
        }
    }

    private <K> void note(Set<K> changed, K key) {
        if (active) {
            changed.add(key);
            keeping.after(GATHERING_TIME);
        }
    }

    private void keep() {
        synchronized (this) {
            changedBindings.addAll(doubted.keySet());
            catchUp();
            if (!awaitingSurvey.isEmpty() || !doubted.isEmpty()) {
                keeping.after(NEXT_LOOK);
            }
            List<Key> due = awaitingSurvey.stream().filter(this::isSurveyed).toList();
            due.forEach(this::recount);
        }
        if (roomAppeared.getAndSet(false)) {
            listeners.forEach(Runnable::run);
        }
    }

    private void catchUp() {
        if (!changedClusters.isEmpty()) {
            drain(changedClusters, this::resurvey);
            awaitingSurvey.stream().filter(this::isSurveyed).forEach(changedBindings::add);
        }
        drain(changedBindings, this::recount);
    }

    private static <K> void drain(Set<K> changed, Consumer<K> action) {
        for (K key : List.copyOf(changed)) {
            changed.remove(key);
            action.accept(key);
        }
    }

    private void resurvey(String name) {
        Optional<Cluster> cluster = clusters.peek(Key.clusterScoped(name));
        RoomReport report = cluster.map(found -> found.status().room()).orElse(null);
        Surveys.Survey survey = cluster.filter(Cluster::pushed)
                .flatMap(found -> surveys.surveyOf(name))
                .orElse(null);
        if (report == null) {
            reported.remove(name);
        } else if (survey != null) {
            // If the next probe fails, this count stands: the summary is no newer, and would pass for fresh.
            reported.put(name, new Reported(report, survey));
        } else {
            survey = reported.compute(
                            name,
                            (ignored, last) -> last != null && last.report().equals(report)
                                    ? last
                                    : new Reported(
                                            report, new Surveys.Survey(RoomReports.read(report), clock.instant())))
                    .survey();
        }
        surveyedAt.put(name, survey == null ? Instant.MAX : survey.taken());
        if (book.survey(name, survey == null ? null : survey.room())) {
            roomAppeared.set(true);
        }
    }

    private void recount(Key key) {
        if (!doubted.getOrDefault(key, Instant.MAX).isAfter(clock.instant().minus(LONGEST_DOUBT))) {
            doubted.remove(key);
            reserved.remove(key);
        }
        Binding binding = Optional.ofNullable(reserved.get(key))
                .or(() -> bindings.peek(key))
                .filter(found -> found.spec().workload() && !found.metadata().terminating())
                .orElse(null);
        var unfinished = new HashMap<String, Progress>();
        Map<String, List<Demand>> claims = Map.of();
        if (binding != null) {
            Map<String, Seen> seen = reportsOf(binding);
            claims = Pending.claimsOf(
                    binding,
                    target -> {
                        int share = Pending.shareOf(binding.spec(), target);
                        Progress next = advance(
                                binding,
                                target.name(),
                                Pending.started(binding, share, seen.getOrDefault(target.name(), Seen.NOTHING)));
                        if (next.counted() < share) {
                            unfinished.put(target.name(), next);
                        }
                        return next.counted();
                    },
                    name -> clusters.peek(Key.clusterScoped(name)),
                    demands);
        }
        progress.compute(key, (ignored, earlier) -> unfinished.isEmpty() ? null : unfinished);
        if (unfinished.values().stream().anyMatch(each -> each.counted() < each.started())) {
            awaitingSurvey.add(key);
        } else {
            awaitingSurvey.remove(key);
        }
        if (book.claim(key, claims)) {
            roomAppeared.set(true);
        }
    }

    private Progress advance(Binding binding, String cluster, int started) {
        Progress last = progress.getOrDefault(binding.key(), Map.of()).get(cluster);
        if (last == null) {
            return new Progress(started, started, Instant.MIN);
        }
        int counted = Math.min(started, isSurveyed(cluster, last) ? last.started() : last.counted());
        Duration wait = Pending.tellsItsPods(binding.templateId().gvk()) ? Duration.ZERO : TIME_TO_START;
        return new Progress(
                counted, started, started > last.started() ? clock.instant().plus(wait) : last.since());
    }

    private boolean isSurveyed(Key binding) {
        return progress.getOrDefault(binding, Map.of()).entrySet().stream()
                .anyMatch(each -> each.getValue().counted() < each.getValue().started()
                        && isSurveyed(each.getKey(), each.getValue()));
    }

    private boolean isSurveyed(String cluster, Progress share) {
        return surveyedAt.getOrDefault(cluster, Instant.MAX).isAfter(share.since())
                || clock.instant().minus(OLDEST_SURVEY).isAfter(share.since());
    }

    private Map<String, Seen> reportsOf(Binding binding) {
        var reports = new HashMap<String, Seen>();
        for (Work stored : works.of(binding.key())) {
            Work work = works.status().peek(stored.key()).orElse(stored);
            if (!work.metadata().terminating() && !work.manifests().isEmpty()) {
                Seen seen = Seen.of(work, work.manifests().get(0));
                boolean current = seen.applied() && (work.share() < 0 || work.carriesShareOf(binding));
                reports.put(work.cluster(), new Seen(current, seen.health(), seen.status()));
            }
        }
        return reports;
    }

    private synchronized long claimedPods() {
        return book.pods();
    }
}
