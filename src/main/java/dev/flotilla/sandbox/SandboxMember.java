package dev.flotilla.sandbox;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** One of the sandbox's member clusters. They differ, so that affinities, spreading and weights have an effect. */
public record SandboxMember(
        String name,
        String provider,
        String region,
        String zone,
        Map<String, String> labels,
        int nodes,
        int coresPerNode) {
    public static final List<SandboxMember> ALL = List.of(
            new SandboxMember(
                    "member1", "alpha", "us-east", "us-east-a", Map.of("env", "production", "tier", "large"), 4, 16),
            new SandboxMember(
                    "member2", "alpha", "us-west", "us-west-a", Map.of("env", "production", "tier", "medium"), 2, 16),
            new SandboxMember(
                    "member3", "beta", "eu-central", "eu-central-a", Map.of("env", "staging", "tier", "small"), 2, 8));

    private static final int GIBIBYTES_PER_CORE = 4;
    private static final int PODS_PER_NODE = 250;

    List<ObjectNode> nodeObjects() {
        return IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> node(name + "-node" + number))
                .toList();
    }

    private ObjectNode node(String nodeName) {
        Map<String, String> room = Map.of(
                "cpu",
                String.valueOf(coresPerNode),
                "memory",
                coresPerNode * GIBIBYTES_PER_CORE + "Gi",
                "ephemeral-storage",
                "100Gi",
                "pods",
                String.valueOf(PODS_PER_NODE));
        Map<String, String> nodeLabels = Map.of(
                "kubernetes.io/hostname", nodeName,
                "kubernetes.io/os", "linux",
                "topology.kubernetes.io/region", region,
                "topology.kubernetes.io/zone", zone);
        Condition ready = Condition.of("Ready", true, "Simulated", "This node runs nothing", Instant.now());
        return Json.tree(Map.of(
                "metadata", Map.of("name", nodeName, "labels", nodeLabels),
                "status", Map.of("capacity", room, "allocatable", room, "conditions", List.of(ready))));
    }
}
