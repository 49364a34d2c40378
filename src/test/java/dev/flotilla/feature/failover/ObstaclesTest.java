package dev.flotilla.feature.failover;

import static dev.flotilla.testing.Samples.NOW;
import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObstaclesTest {
    private static final String WHY =
            "there is nowhere else for it to go: north is full, and south stays, because of it";

    /** It is leaving north. East and west are tainted, and west-2 is not. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            not one that it is leaving, nor one that it tolerates so far | west        | west
            an unhealthy copy's, which has no taint                      | west-2      | west-2
            each that is due                                             | east west-2 | east west-2
            with no replacement, the one that it is leaving              |             | north
            """)
    void theClustersThatCannotBeLeft(String rule, String due, String concerned) {
        String message = due == null ? Obstacles.NO_REPLACEMENT : messageFor(List.of(due.split(" ", -1)));
        Binding binding = binding(List.of("east", "west", "west-2"));

        assertThat(Stream.of(
                                cluster("east", true),
                                cluster("north", true),
                                cluster("west", true),
                                cluster("west-2", false))
                        .filter(Obstacles.concerned(message, binding))
                        .map(Cluster::name))
                .containsExactly(concerned.split(" ", -1));
    }

    @Test
    void anOutageOfHundredsKeepsItsCauseAndItsClusters() {
        List<String> down =
                IntStream.range(0, 500).mapToObj(index -> "store-" + index).toList();
        Binding binding =
                binding(Stream.concat(down.stream(), Stream.of("well")).toList());

        String message = messageFor(down);

        assertThat(message).endsWith("store-19 and 480 more stays, because " + WHY);
        assertThat(down).allMatch(name -> Obstacles.concerned(message, binding).test(cluster(name, true)));
        assertThat(Obstacles.concerned(message, binding).test(cluster("well", false)))
                .isFalse();
    }

    private static String messageFor(List<String> due) {
        List<Evictions.Cause> causes = due.stream()
                .map(name -> new Evictions.Cause(name, Evictions.TAINT, "", NOW))
                .toList();
        return Condition.of("EvictionBlocked", true, "NoReplacement", Obstacles.toStarting(causes, WHY), NOW)
                .message();
    }

    private static Binding binding(List<String> targets) {
        return read(
                Binding.class,
                """
                metadata: {namespace: shop, name: web}
                spec:
                  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
                  clusters: %s
                  gracefulEvictionTasks: [{fromCluster: north}]
                """,
                targets.stream().map(name -> "{name: " + name + "}").toList());
    }

    private static Cluster cluster(String name, boolean tainted) {
        return read(
                Cluster.class,
                "{metadata: {name: %s}, spec: {taints: [%s]}}",
                name,
                tainted ? "{key: down, effect: NoExecute}" : "");
    }
}
