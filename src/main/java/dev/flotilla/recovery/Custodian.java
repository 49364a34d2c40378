package dev.flotilla.recovery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Custody;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps one member's {@link Verdict} current, and has both sides remember that it has been written to. */
public final class Custodian {

    private static final Logger LOG = LoggerFactory.getLogger(Custodian.class);

    /** A burst is recorded once it has paused, or has lasted too long. That bounds what a restore can undo unnoticed. */
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private static final Duration LONGEST_BURST = Duration.ofSeconds(15);

    /** Less than it takes to restore a hub. */
    private static final Duration FRESH = Duration.ofSeconds(3);

    /** A hold may also end by itself, as when the Works of a member that joined again have been made. */
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(30);

    private record Known(Verdict verdict, ApiServer member, long lists, Instant at) {}

    private record Burst(Instant first, Instant last) {
        boolean isOver(Instant now) {
            return !now.isBefore(last.plus(PAUSE)) || !now.isBefore(first.plus(LONGEST_BURST));
        }
    }

    private final String name;
    private final Clusters clusters;
    private final Works works;
    private final InstantSource clock;
    private final Supplier<Optional<ApiServer>> connection;
    private final Function<ApiServer, List<Unstructured>> search;
    private final Runnable onChange;
    private final WorkQueue<String> queue;
    private final AtomicReference<@Nullable Burst> unrecorded = new AtomicReference<>();
    private volatile @Nullable Known known;

    // Guarded by this.
    private @Nullable List<Unstructured> firstFound;

    /**
     * Starts nothing until it is asked, or hears of a write.
     *
     * @param search finds all that any hub has delivered to the member under this name
     * @param onChange hears that a hold has begun or ended, or that a recovery has been accepted
     */
    public Custodian(
            String name,
            Clusters clusters,
            Works works,
            InstantSource clock,
            Dispatcher dispatcher,
            Supplier<Optional<ApiServer>> connection,
            Function<ApiServer, List<Unstructured>> search,
            Runnable onChange) {
        this.search = search;
        this.name = name;
        this.clusters = clusters;
        this.works = works;
        this.clock = clock;
        this.connection = connection;
        this.onChange = onChange;
        queue = dispatcher.ownQueue("custody", name, 1, (cluster, run) -> reconcile(run));
    }

    /** As of the last list of Works. It needs no hub, so that copies are still repaired while that is away. */
    public Verdict verdict(ApiServer member) {
        return current(member).map(Known::verdict).orElseGet(() -> fresh(member));
    }

    /** As of a moment ago: for a deletion, or for taking something over. */
    public synchronized Verdict fresh(ApiServer member) {
        return current(member)
                .filter(last -> clock.instant().isBefore(last.at().plus(FRESH)))
                .map(Known::verdict)
                .orElseGet(() -> read(member));
    }

    /** Call it before the write, whose reply may get lost. */
    public void noteWrite() {
        Instant now = clock.instant();
        if (unrecorded.getAndUpdate(burst -> new Burst(burst == null ? now : burst.first(), now)) == null) {
            queue.addAfter(name, PAUSE, Lane.USER);
        }
    }

    /** What is left from an earlier term is dropped, as a crash would have: taking the lead writes nothing. */
    public void beginTerm() {
        Instant recent = clock.instant().minus(LONGEST_BURST);
        unrecorded.updateAndGet(burst -> burst == null || burst.last().isBefore(recent) ? null : burst);
        checkSoon();
    }

    public void checkSoon() {
        queue.add(name, Lane.USER);
    }

    public void close() {
        queue.close();
    }

    private Optional<Known> current(ApiServer member) {
        return Optional.ofNullable(known).filter(last -> last.member().equals(member) && last.lists() == works.lists());
    }

    private synchronized Verdict read(ApiServer member) {
        long lists = works.lists();
        Instant asked = clock.instant();
        // The member first: its mark is raised last, so that only a hub that went back is found behind it.
        Receipts receipts = Receipts.in(member);
        Cluster cluster = clusters.live(Key.clusterScoped(name))
                .orElseThrow(() -> new NotReadyException("the cluster " + name + " is gone from the hub"));
        Verdict verdict = Verdict.of(cluster, receipts, () -> isAllUnknown(member));
        Known before = known;
        known = new Known(verdict, member, lists, asked);
        if (before != null
                && (before.verdict().held() != verdict.held()
                        || !Objects.equals(
                                before.verdict().cluster().custody().accepted(),
                                cluster.custody().accepted()))) {
            onChange.run();
            checkSoon();
        }
        return verdict;
    }

    /** The search goes through every kind, so it is made once. */
    private synchronized boolean isAllUnknown(ApiServer member) {
        List<Unstructured> copies = firstFound != null ? firstFound : search.apply(member);
        firstFound = copies;
        return !copies.isEmpty()
                && copies.stream()
                        .noneMatch(copy -> works.holding(copy.id(), name).stream()
                                .anyMatch(work -> !work.templateUid().isEmpty()
                                        && work.templateUid()
                                                .equals(copy.metadata().annotation(Annotations.TEMPLATE_UID))));
    }

    private void reconcile(Run run) {
        ApiServer member = connection.get().orElse(null);
        if (member == null || clusters.named(name).isEmpty()) {
            return;
        }
        Burst burst = unrecorded.get();
        if (burst != null && !burst.isOver(clock.instant())) {
            run.repeatAfter(PAUSE);
            return;
        }
        Verdict verdict = read(member);
        Cluster cluster = verdict.cluster();
        // First, so that whoever sees the hold can accept it.
        cluster = clusters.updateMetadata(cluster, verdict.custody().writtenOn(cluster.metadata()), run);
        cluster = clusters.updateStatus(cluster, cluster.withStatus(verdict.status(clock.instant())), run);
        if (verdict.hold() == Verdict.Hold.NEW_HUB) {
            run.repeatAfter(LOOK_AGAIN);
        }
        if (!verdict.held() && !cluster.metadata().terminating()) {
            if (burst != null) {
                Custody next = cluster.custody().advanced(clock.instant());
                cluster = clusters.updateMetadata(cluster, next.writtenOn(cluster.metadata()), run);
            }

            if (burst != null || verdict.owesReceipt()) {
                leaveReceipt(member, verdict.receipts().recording(cluster));
            }
        }
        if (burst != null && !unrecorded.compareAndSet(burst, null)) {
            unrecorded.updateAndGet(later -> later == null ? null : new Burst(clock.instant(), later.last()));
            run.repeatAfter(PAUSE);
        }
    }

    private void leaveReceipt(ApiServer member, ObjectNode data) {
        try {
            Receipts.write(member, data);
        } catch (ApiException refusal) {
            if (!refusal.forbidden() && !refusal.invalid()) {
                throw refusal;
            }
            LOG.warn(
                    "{} refuses the ConfigMap {}, so a restore of the hub would go unnoticed there: {}",
                    name,
                    Receipts.CONFIG_MAP,
                    refusal.getMessage());
        }
    }
}
