package dev.flotilla.member;

import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.room.Node;
import dev.flotilla.room.Pod;
import dev.flotilla.room.QuotaRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Follows one member's nodes, pods and quotas, through one connection. */
public final class PodWatch {
    private static final Map<String, String> UNFINISHED =
            Map.of("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed");

    private static final long SHORTEST_NODE_WAIT_MILLIS = 50;
    private static final long LONGEST_NODE_WAIT_MILLIS = 1000;
    private static final int OBJECTS_FOR_A_MILLISECOND = 10;

    /** A workload often follows its quota at once. */
    private static final Duration AFTER_QUOTA_CHANGE = Duration.ofMillis(20);

    /** The key is kept only for a pod in trouble. */
    private record Held(Pod pod, @Nullable PodTrouble trouble) {}

    private record Limits(JsonNode spec, RoomReport.Quota quota) {}

    private final Informer<Node> nodes;
    private final Informer<Held> pods;
    private final Informer<Limits> quotas;
    private final Index<Held, Key, Key> troubled = new Index<>(
            held -> Objects.requireNonNull(held.trouble()).pod(),
            held -> held.trouble() == null ? List.of() : held.trouble().workloads());
    private final AtomicBoolean changed = new AtomicBoolean(true);
    private volatile Duration nodeWait = Duration.ofMillis(LONGEST_NODE_WAIT_MILLIS);
    private Usage.@Nullable Summary usage;
    private List<ClusterSpec.ResourceModel> summarizedWith = List.of();

    PodWatch(MemberConnection member, HealthProbe.Listener listener) {
        nodes = member.open(
                Kinds.NODE,
                Map.of(),
                Node::of,
                informer -> follow(informer, listener, Function.identity(), () -> nodeWait));
        quotas = member.open(
                Kinds.RESOURCE_QUOTA,
                Map.of(),
                quota -> new Limits(quota.path("spec"), QuotaRules.of(quota)),
                informer -> follow(informer, listener, Limits::spec, () -> AFTER_QUOTA_CHANGE));
        pods = member.open(
                Kinds.POD,
                UNFINISHED,
                pod -> new Held(Pod.of(pod), PodTrouble.of(pod).orElse(null)),
                informer -> {
                    informer.indexWith(this::index);
                    informer.onChange(change -> onPod(change, listener));
                    informer.onSync(() -> {
                        listener.probeAfter(Duration.ZERO);
                        listener.onPodsListed();
                    });
                });
    }

    /** Why pods of a copy do not run. Empty while that is not known. */
    public Optional<List<Trouble>> troublesOf(Key key, Supplier<Optional<Unstructured>> copy) {
        if (!pods.synced()) {
            return Optional.empty();
        }
        List<PodTrouble> candidates = troubled.get(key).stream()
                .flatMap(pod -> pods.peek(pod).map(Held::trouble).stream())
                .toList();
        return candidates.isEmpty() ? Optional.of(List.of()) : copy.get().map(found -> Troubles.of(found, candidates));
    }

    /** Whether a workload of that name may have troubled pods. */
    public boolean mayTrouble(Key workload) {
        return troubled.count(workload) > 0;
    }

    /** Whether a first list is still on its way. */
    boolean isListing() {
        return Stream.of(nodes, pods, quotas)
                .anyMatch(informer -> !informer.synced() && informer.failure().isEmpty());
    }

    /** Null until the nodes and pods are listed. Quotas that we may not list are left out. */
    Usage.@Nullable Summary usage(List<ClusterSpec.ResourceModel> models) {
        if (nodes.synced()
                && pods.synced()
                && !isListing()
                && (changed.getAndSet(false) || !models.equals(summarizedWith))) {
            usage = Usage.summarize(
                    nodes.readable(),
                    pods.readable().stream().map(Held::pod).toList(),
                    quotas.cached().stream().map(Limits::quota).toList(),
                    models);
            summarizedWith = models;
            nodeWait = nodeWaitAmong(nodes.state().objects() + pods.state().objects());
        }
        return usage;
    }

    /** Nodes change in waves, and each count is of the whole member, so a larger one waits longer for the rest. */
    static Duration nodeWaitAmong(int objects) {
        return Duration.ofMillis(
                Math.min(LONGEST_NODE_WAIT_MILLIS, SHORTEST_NODE_WAIT_MILLIS + objects / OBJECTS_FOR_A_MILLISECOND));
    }

    /** @param urgent the part whose change is not left to the next probe */
    private <T> void follow(
            Informer<T> informer, HealthProbe.Listener listener, Function<T, ?> urgent, Supplier<Duration> delay) {
        informer.onChange(change -> {
            changed.compareAndSet(false, change.affects(Function.identity()));
            if (change.affects(urgent)) {
                listener.probeAfter(delay.get());
            }
        });
        informer.onSync(() -> listener.probeAfter(Duration.ZERO));
    }

    /** The index takes its key from the latest version, which a pod that has recovered does not have. */
    private void index(Change<Held> change) {
        boolean recovered = change.after() != null && change.after().trouble() == null;
        troubled.accept(
                recovered && change.before() != null ? new Change<>(change.before(), null, change.lane()) : change);
    }

    private void onPod(Change<Held> change, HealthProbe.Listener listener) {
        changed.compareAndSet(false, change.affects(Held::pod));
        if (change.affects(Held::trouble)) {
            change.versions().stream()
                    .flatMap(held -> Stream.ofNullable(held.trouble()))
                    .flatMap(trouble -> trouble.workloads().stream())
                    .distinct()
                    .forEach(listener::onTrouble);
        }
    }
}
