package dev.flotilla.room;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.Binding;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.testing.Samples;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The time to place one workload by room among 100 clusters of 1,000 nodes. Run it with {@code mvn -Pjmh test-compile}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class RoomBenchmark {
    private static final int CLUSTERS = 100;
    private static final int NODES = 1000;
    private static final String REQUESTS = "resourceRequest: {cpu: 500m, memory: 1Gi}";
    private static final String DIVIDED = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}";
    private static final Map<String, String> SPECS = Map.of(
            "plain", "replicas: 500, replicaRequirements: {" + REQUESTS + "}, placement: {" + DIVIDED + "}",
            "selective",
                    "replicas: 500, replicaRequirements: {" + REQUESTS
                            + ", nodeClaim: {nodeSelector: {os: linux}, tolerations: [{key: batch, operator: Exists}], hardNodeAffinity: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [z0, z1, z2]}]}]}}}, placement: {"
                            + DIVIDED + "}",
            "components",
                    "components: [{name: a, replicas: 2, replicaRequirements: {" + REQUESTS
                            + "}}, {name: b, replicas: 8, replicaRequirements: {resourceRequest: {cpu: 4}}}], placement: {"
                            + DIVIDED + ", spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]}");

    @Param({"plain", "selective", "components"})
    public String workload;

    private final Placer placer = new Placer(false);
    private Fleet fleet;
    private Binding binding;

    @Setup
    public void fill() {
        var random = new Random(1);
        List<Node> nodes = Members.nodes(IntStream.range(0, NODES)
                .mapToObj(number ->
                        "%d{labels: {kubernetes.io/hostname: n%d, os: linux, zone: z%d, type: t%d}, taints: [%s]}"
                                .formatted(
                                        16 << (number % 4),
                                        number,
                                        number % 3,
                                        number % 4,
                                        number % 10 == 0 ? "{key: batch, effect: NoSchedule}" : ""))
                .collect(Collectors.joining(";")));
        var rooms = new HashMap<String, Room>();
        var clusters = new ArrayList<Cluster>();
        for (int number = 0; number < CLUSTERS; number++) {
            List<Pod> pods = nodes.stream()
                    .map(node -> new Pod(
                            node.name(),
                            Map.of(
                                    "cpu",
                                    new Quantity(random.nextInt(16_000) + "m"),
                                    "memory",
                                    new Quantity(random.nextInt(60_000) + "Mi")),
                            null))
                    .toList();
            rooms.put("c" + number, Census.of(nodes, pods, List.of()));
            clusters.add(Samples.read(Cluster.class, "{metadata: {name: c%d}, spec: {}}", number));
        }
        fleet = Fleet.assumingApis(clusters).withRooms(rooms, Demands.AS_BOUND);
        binding = Samples.read(
                Binding.class,
                "{metadata: {namespace: shop, name: web}, spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web}, %s}}",
                SPECS.get(workload));
        if (!place().placed()) {
            throw new IllegalStateException("the workload must fit");
        }
    }

    @Benchmark
    public Decision place() {
        return placer.decide(binding, fleet, List.of(), Samples.NOW);
    }
}
