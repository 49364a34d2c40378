package dev.flotilla.matching;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.policy.ClusterAffinity;
import dev.flotilla.api.policy.Toleration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorsTest {
    private static final ObjectId WEB = new ObjectId("apps/v1", "Deployment", "shop", "web");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the kind alone                 |       |                                                             | 1
            labels                         |       | labelSelector: {matchLabels: {app: web}}                    | 2
            an empty label selector        |       | labelSelector: {}                                           | 2
            a name outranks its labels     |       | name: web, labelSelector: {matchLabels: {app: db}}          | 3
            another name                   |       | name: db                                                    | 0
            another namespace              |       | namespace: bank                                             | 0
            a policy stays in its own      | bank  | namespace: shop                                             | 0
            NotIn holds for an absent key  | shop  | labelSelector: {matchExpressions: [{key: x, operator: NotIn, values: [a]}]} | 2
            NotIn needs values             | shop  | labelSelector: {matchExpressions: [{key: x, operator: NotIn}]}  | 0
            an unknown operator            | shop  | labelSelector: {matchExpressions: [{key: app, operator: Like}]} | 0
            """)
    void ranksSelectors(String rule, String namespace, String fields, int expected) {
        var selector = Flow.read(
                ResourceSelector.class,
                "{apiVersion: apps/v1, kind: Deployment, " + Objects.toString(fields, "") + "}");
        assertThat(ResourceSelectors.specificity(
                        List.of(selector), Objects.toString(namespace, ""), WEB, Map.of("app", "web")))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            everything             | {}                                                                               | true
            exclude outranks names | {clusterNames: [east], exclude: [east]}                                          | false
            all parts must hold    | {clusterNames: [east], labelSelector: {matchLabels: {env: test}}}                | false
            one zone is enough     | {fieldSelector: {matchExpressions: [{key: zone, operator: In, values: [b]}]}}    | true
            no zone may be listed  | {fieldSelector: {matchExpressions: [{key: zone, operator: NotIn, values: [b]}]}} | false
            an absent field        | {fieldSelector: {matchExpressions: [{key: provider, operator: NotIn, values: [x]}]}} | true
            """)
    void matchesClusters(String rule, String yaml, boolean expected) {
        var cluster = Flow.read(Cluster.class, "{metadata: {name: east, labels: {env: prod}}, spec: {zones: [a, b]}}");
        var affinity = Flow.read(ClusterAffinity.class, yaml);
        assertThat(ClusterAffinities.matches(affinity, cluster)).isEqualTo(expected);
        assertThat(ClusterAffinities.objection(affinity, cluster).isEmpty()).isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            {operator: Exists}                    | true
            {key: gpu, value: a}                  | true
            {key: gpu}                            | false
            {key: cpu, operator: Exists}          | false
            {operator: Exists, effect: NoExecute} | false
            """)
    void toleratesTaints(String yaml, boolean expected) {
        var taint = new Taint("gpu", "a", Taint.NO_SCHEDULE, null);
        assertThat(Tolerations.firstMatch(List.of(Flow.read(Toleration.class, yaml)), taint)
                        .isPresent())
                .isEqualTo(expected);
    }

    @Test
    void theIndexAgreesWithAScanThroughPutsAndRemovals() {
        var random = new Random(1);
        var index = new SelectorIndex<Key>();
        var all = new TreeMap<Key, List<ResourceSelector>>();
        int found = 0;
        for (int step = 0; step < 3000; step++) {
            var owner = new Key(pick(random, "", "shop", "bank"), "p" + random.nextInt(30));
            if (random.nextInt(4) == 0) {
                index.remove(owner);
                all.remove(owner);
            } else {
                all.put(
                        owner,
                        Stream.generate(() -> selector(random))
                                .limit(random.nextInt(3))
                                .toList());
                index.put(owner, all.get(owner), owner);
            }
            var object = new ObjectId(
                    "v1", pick(random, "A", "B"), pick(random, "", "shop", "bank"), pick(random, "x", "y"));
            Map<String, String> labels = labels(random);
            List<Key> expected = all.keySet().stream()
                    .filter(key -> ResourceSelectors.specificity(all.get(key), key.namespace(), object, labels) > 0)
                    .toList();
            assertThat(index.matching(object, labels)).isEqualTo(expected);
            found += expected.size();
        }
        assertThat(found).isGreaterThan(3000);
    }

    private static ResourceSelector selector(Random random) {
        List<Requirement> requirements = Stream.generate(() -> new Requirement(
                        pick(random, "a", "b", "c"),
                        pick(random, "In", "NotIn", "Exists", "DoesNotExist"),
                        List.of("1", "2").subList(0, random.nextInt(3))))
                .limit(random.nextInt(3))
                .toList();
        return new ResourceSelector(
                "v1",
                pick(random, "A", "B"),
                pick(random, "", "", "shop"),
                pick(random, "", "", "x"),
                random.nextInt(4) == 0 ? null : new LabelSelector(labels(random), requirements));
    }

    private static Map<String, String> labels(Random random) {
        return Stream.of("a", "b", "c")
                .filter(key -> random.nextBoolean())
                .collect(Collectors.toMap(key -> key, key -> pick(random, "1", "2")));
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        any version of a custom kind          | a.io/v1beta1       | a.io/v2        | true
        either version of an autoscaler       | autoscaling/v1     | autoscaling/v2 | true
        no version that Kubernetes has dropped | apps/v1beta1      | apps/v1        | false
        no other group                        | b.io/v2            | a.io/v2        | false
        """)
    void selectsBy(String rule, String named, String read, boolean selected) {
        var index = new SelectorIndex<String>();
        index.put(Key.clusterScoped("p"), List.of(new ResourceSelector(named, "Thing", "", "", null)), "p");

        assertThat(index.matching(new ObjectId(read, "Thing", "shop", "x"), Map.of()))
                .hasSize(selected ? 1 : 0);
    }
}
