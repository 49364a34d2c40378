package dev.flotilla.member;

import static dev.flotilla.testing.Samples.read;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.json.Json;
import dev.flotilla.room.Node;
import dev.flotilla.room.Pod;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsageTest {
    private static Node node(String name, String cpu, int pods, String ready, boolean cordoned) {
        return Node.of(yaml("""
                metadata: {name: %s}
                spec: {unschedulable: %s}
                status: {allocatable: {cpu: '%s', memory: 8Gi, pods: '%d'}, conditions: [{type: Ready, status: '%s'}]}
                """, name, cordoned, cpu, pods, ready));
    }

    private static Pod pod(String node) {
        return Pod.of(yaml(
                "spec: {nodeName: '%s', containers: [{resources: {requests: {cpu: 750m, memory: 512Mi}}}]}", node));
    }

    @Test
    void onlyNodesThatCanTakePodsCount() {
        Usage.Summary summary = Usage.summarize(
                List.of(
                        node("a", "4", 10, "True", false),
                        node("b", "4", 10, "False", false),
                        node("c", "4", 10, "True", true)),
                List.of(pod("a"), pod("a"), pod("b"), pod("")),
                List.of(),
                List.of());
        assertThat(summary.nodes()).isEqualTo(new ClusterStatus.NodeSummary(3, 2));
        assertThat(Json.text(summary.resources())).isEqualTo("""
                {"allocatable":{"cpu":"4","memory":"8Gi","pods":"10"},"allocating":{"cpu":"750m","memory":"512Mi","pods":"1"},\
                "allocated":{"cpu":"1500m","memory":"1Gi","pods":"2"}}""");
    }

    @Test
    void nodesAreGradedByWhatTheyHaveFreeAndAFullOneStopsNothing() {
        ClusterSpec spec = read(
                ClusterSpec.class,
                "resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 2}]}, {grade: 1, ranges: [{name: cpu, min: 2, max: 999}]}]");
        Usage.Summary summary = Usage.summarize(
                List.of(
                        node("full", "8", 1, "True", false),
                        node("busy", "2", 10, "True", false),
                        node("idle", "2", 10, "True", false)),
                List.of(pod("full"), pod("busy")),
                List.of(),
                spec.resourceModels());
        assertThat(summary.resources().allocatableModelings())
                .containsExactly(new ClusterStatus.Modeling(0, 1), new ClusterStatus.Modeling(1, 1));
    }

    @Test
    void replicasShareWhatIsKeptOfThem() {
        assertThat(pod("a").requests()).isSameAs(pod("b").requests());
    }
}
