package dev.flotilla.sandbox;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import dev.flotilla.kube.runtime.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Stands in for one member's scheduler and kubelets: pods are bound, reported on and removed, and nothing runs. */
final class SimulatedNodes implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SimulatedNodes.class);
    private static final Duration GATHERING_TIME = Duration.ofMillis(20);
    private static final Duration RETRY_DELAY = Duration.ofMillis(500);

    private final ApiServer server;
    private final InformerRegistry registry = new InformerRegistry();
    private final ScheduledExecutorService worker =
            Executors.newSingleThreadScheduledExecutor(Threads.named("simulated-nodes"));
    private final AtomicBoolean due = new AtomicBoolean();
    private final Informer<ObjectNode> nodes;
    private final Informer<ObjectNode> pods;

    /** Nodes by pod UID, for bindings that the cache may not show yet. */
    private final Map<String, String> bound = new HashMap<>();

    SimulatedNodes(String cluster, ApiServer server) {
        this.server = server;
        nodes = registry.open(cluster, server, Kinds.NODE, Map.of(), Function.identity(), this::wakeOn);
        pods = registry.open(cluster, server, Kinds.POD, Map.of(), Function.identity(), this::wakeOn);
    }

    void start() {
        registry.start();
    }

    @Override
    public synchronized void close() {
        worker.shutdownNow();
        registry.stop();
    }

    private void wakeOn(Informer<ObjectNode> informer) {
        informer.onChange(change -> wake(GATHERING_TIME));
        informer.onSync(() -> wake(GATHERING_TIME));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A pass handles its own failures.
    private void wake(Duration delay) {
        if (!worker.isShutdown() && due.compareAndSet(false, true)) {
            worker.schedule(this::pass, delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void pass() {
        due.set(false);
        if (!nodes.synced() || !pods.synced()) {
            return;
        }
        List<ObjectNode> all = pods.readable();
        bound.keySet().retainAll(all.stream().map(SimulatedNodes::uidOf).collect(Collectors.toSet()));
        var room = new NodeRoom(nodes.readable());
        all.stream()
                .filter(pod -> !PodStatus.finished(pod) && !nodeOf(pod).isEmpty())
                .forEach(pod -> room.take(nodeOf(pod), pod));
        for (ObjectNode pod : all) {
            try {
                advance(pod, room);
            } catch (ApiException | IllegalArgumentException failure) {
                LOG.debug("Cannot advance pod {}: {}", keyOf(pod), failure.getMessage());
                wake(RETRY_DELAY);
            }
        }
    }

    private void advance(ObjectNode pod, NodeRoom room) {
        if (pod.path("metadata").has("deletionTimestamp")) {
            if (pod.at("/metadata/deletionGracePeriodSeconds").asLong(0) > 0) {
                ObjectNode options = Json.object().put("gracePeriodSeconds", 0);
                options.putObject("preconditions").put("uid", uidOf(pod));
                server.send(Request.of(Verb.DELETE, Kinds.POD, keyOf(pod), options));
            }
        } else if (pod.path("spec").has("nodeName")) {
            PodStatus.started(pod, Instant.now()).ifPresent(status -> report(pod, status));
        } else if (nodeOf(pod).isEmpty() && pod.at("/spec/schedulingGates").isEmpty()) {
            room.choose(pod)
                    .ifPresentOrElse(
                            node -> bind(pod, node, room),
                            () -> PodStatus.unschedulable(pod, Instant.now()).ifPresent(status -> report(pod, status)));
        }
    }

    private void bind(ObjectNode pod, String node, NodeRoom room) {
        ObjectNode binding = Json.object().put("apiVersion", "v1").put("kind", "Binding");
        binding.putObject("metadata").put("name", keyOf(pod).name()).put("uid", uidOf(pod));
        binding.putObject("target").put("name", node);
        server.send(Request.of(Verb.POST, Kinds.POD, keyOf(pod), binding).on("binding"));
        bound.put(uidOf(pod), node);
        room.take(node, pod);
    }

    private void report(ObjectNode pod, ObjectNode status) {
        ObjectNode patch = Json.object().set("status", status);
        patch.putObject("metadata").set("resourceVersion", pod.at("/metadata/resourceVersion"));
        server.send(Request.of(Verb.PATCH, Kinds.POD, keyOf(pod), patch).on("status"));
    }

    private String nodeOf(ObjectNode pod) {
        return pod.at("/spec/nodeName").asString(bound.getOrDefault(uidOf(pod), ""));
    }

    private static String uidOf(ObjectNode pod) {
        return pod.at("/metadata/uid").asString("");
    }

    private static Key keyOf(ObjectNode pod) {
        return ObjectId.of(pod).key();
    }
}
