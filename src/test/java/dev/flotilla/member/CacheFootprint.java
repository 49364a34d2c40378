package dev.flotilla.member;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Subscription;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import dev.flotilla.testing.Samples;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** Prints the heap that one member's caches retain, with 100,000 pods on 3,000 nodes. docs/performance.md has the command. */
public final class CacheFootprint {
    private static final int NODES = 3000;
    private static final int PODS = 100_000;
    private static final int WORKLOADS = 5000;

    private static final class Deaf implements HealthProbe.Listener {
        @Override
        public void onConnected() {}

        @Override
        public void probeAfter(Duration delay) {}

        @Override
        public void onTrouble(Key workload) {}

        @Override
        public void onPodsListed() {}
    }

    private CacheFootprint() {}

    public static void main(String[] arguments) {
        measure(100);
        System.out.printf("%d MB%n", measure(PODS) >> 20);
    }

    private static long measure(int pods) {
        long before = retained();
        var registry = new InformerRegistry();
        registry.start();
        var member = new MemoryServer(new ObjectStore("member", InstantSource.system())) {
            @Override
            public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
                feed.listing();
                int count = type.equals(Kinds.POD) ? pods : type.equals(Kinds.NODE) ? Math.min(pods, NODES) : 0;
                IntStream.range(0, count)
                        .forEach(number -> feed.item(type.equals(Kinds.POD) ? pod(number) : node(number))
                                .run());
                feed.listed(1);
                return super.follow(type, selectors, feed);
            }
        };
        PodWatch watch = new MemberConnection("member", member, registry).watchPods(new Deaf());
        Usage.Summary usage = Objects.requireNonNull(watch.usage(List.of()));
        try {
            return retained() - before;
        } finally {
            Reference.reachabilityFence(List.of(watch, usage));
        }
    }

    private static ObjectNode node(int number) {
        ObjectNode node = Samples.yaml(
                "{metadata: {name: ip-10-0-%d.compute.internal, uid: %s}, status: {allocatable: {cpu: 63770m, memory: %dKi, pods: '110', ephemeral-storage: 100Gi}, conditions: [{type: Ready, status: 'True'}]}}",
                number, UUID.randomUUID(), 250_000_000 + number % 7);
        ObjectNode labels = node.withObject("/metadata/labels")
                .put("kubernetes.io/hostname", ObjectId.of(node).name());
        IntStream.range(0, 20)
                .forEach(label -> labels.put("example.com/label-" + label, "value-" + number % (1 + label % 4)));
        return node;
    }

    /** One in a hundred is in trouble. */
    private static ObjectNode pod(int number) {
        int workload = number % WORKLOADS;
        return Json.parse("""
            {"metadata": {"namespace": "team-%d", "name": "workload-%d-7d9c6b5f4d-%05x", "uid": "%s", "labels": {"app": "workload-%2$d"}},
             "spec": {"nodeName": "ip-10-0-%d.compute.internal", "containers": [{"resources": {"requests": {"cpu": "%dm", "memory": "256Mi"}}}]},
             "status": {"containerStatuses": [{"state": {"waiting": {"reason": "%s"}}}]}}
            """.formatted(
                        workload % 200,
                        workload,
                        number,
                        UUID.randomUUID(),
                        number % NODES,
                        10 + workload,
                        number % 100 == 0 ? "CrashLoopBackOff" : ""));
    }

    private static long retained() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
