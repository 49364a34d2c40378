package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Clusters are named for their state: east and west are Ready, "down" is not, "going" is being deleted, and nothing can
 * be rendered for "odd". A copy is its cluster and share, with ! if its Work is deleted and + if it says "preserve".
 */
class FatesTest {
    private static final String WEB = "apiVersion: apps/v1, kind: Deployment";
    private static final String DEFINITION = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition";
    private static final String NAMESPACE = "apiVersion: v1, kind: Namespace";

    private record Facts(List<Copy> inside, boolean isDependency) implements Situation.Facts {
        @Override
        public Optional<Cluster> cluster(String name) {
            return Optional.of(Samples.read(
                    Cluster.class,
                    "{metadata: {name: %s, deletionTimestamp: %s}, spec: {}, status: {conditions: [{type: Ready, status: '%s'}]}}",
                    name,
                    name.equals("going") ? "'2030-01-01T00:00:00Z'" : "null",
                    name.equals("down") ? "False" : "True"));
        }

        @Override
        public Optional<String> renderFailure(Cluster cluster) {
            return Optional.of("a broken override")
                    .filter(ignored -> cluster.name().equals("odd"));
        }

        @Override
        public List<Copy> inside(Copy copy) {
            return inside;
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a target is written                        | clusters: [{name: east}]                          |               | east=write
            a dependency's cluster too                 | requiredBy: [{name: p, clusters: [{name: west}]}] |               | west=write
            a removed cluster gets nothing             | clusters: [{name: going}]                         |               |
            and loses its copy                         | clusters: [{name: going}]                         | going:0       | going=delete:CLUSTER_REMOVED
            a failed override holds its cluster alone  | clusters: [{name: east}, {name: odd}]             | odd:0         | east=write odd=RENDER_FAILED
            new copies come before old ones go         | clusters: [{name: west, replicas: 2}]             | east:2        | east=AWAITS_REPLACEMENT west=write
            and new shares                             | clusters: [{name: west, replicas: 2}]             | east:1 west:1 | east=AWAITS_REPLACEMENT west=write
            a deleted Work is no replacement           | clusters: [{name: west, replicas: 2}]             | east:2 west:2! | east=AWAITS_REPLACEMENT west=write
            then the old one goes                      | clusters: [{name: west, replicas: 2}]             | east:2 west:2 | east=delete:UNSCHEDULED west=write
            or when a person deletes its Work          | clusters: [{name: odd, replicas: 2}]              | east:2!       | east=delete:UNSCHEDULED odd=RENDER_FAILED
            a wanted copy outlives its Work            | clusters: [{name: east}]                          | east:0!       | east=write
            suspension holds a write                   | clusters: [{name: east}], suspension: {dispatching: true} | east:0 | east=SUSPENDED
            and a deletion                             | suspension: {dispatching: true}                   | east:0        | east=SUSPENDED_DEPARTURE
            a graceful eviction holds its copy         | gracefulEvictionTasks: [{fromCluster: east}]      | east:0        | east=EVICTING
            a direct one goes first                    | clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: east, purgeMode: Directly}] | east:0! | east=delete:EVICTED west=AWAITS_PURGE
            unless its cluster is down                 | clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: down, purgeMode: Directly}] | down:0  | down=delete:EVICTED west=write
            preserving counts from the binding         | placement: {}, preserveResourcesOnDeletion: true  | east:0!       | east=release:PRESERVED
            and so does ceasing to                     | placement: {}                                     | east:0+       | east=delete:UNSCHEDULED
            a preserved workload keeps its dependency  | requiredBy: []                                    | east:0+       | east=release:PRESERVED
            """)
    void followsTheBinding(String rule, String spec, String copies, String expected) {
        assertThat(describe(Fates.now(bound(WEB, spec, copies, List.of())))).isEqualTo(Objects.toString(expected, ""));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a move ends                     | clusters: [{name: west}] | east=delete:UNSCHEDULED west=write
            unless it cannot be rendered    | clusters: [{name: odd}]  | east=AWAITS_REPLACEMENT odd=RENDER_FAILED
            a direct purge ends             | clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: east, purgeMode: Directly}] | east=delete:EVICTED west=write
            """)
    void aPlanLooksToTheEnd(String rule, String spec, String expected) {
        assertThat(describe(Fates.settled(bound(WEB, spec, "east:0", List.of()))))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a deleted template takes its copies     | gone     | false | east:0  | east=delete:TEMPLATE_DELETED
            but for preserved ones                  | gone     | false | east:0+ | east=release:PRESERVED
            a claimed one gets a new binding        | claimed  | false | east:0! | east=AWAITS_BINDING
            so does a dependency                    | released | true  | east:0! | east=AWAITS_BINDING
            a lazy claim that waits makes none      | deferred | false | east:0  | east=delete:BINDING_DELETED
        a released one is withdrawn like that    | released | false | east:0  | east=delete:BINDING_DELETED
            """)
    void withoutABinding(String rule, String state, boolean dependency, String copies, String expected) {
        Unstructured template = template(WEB);
        if (state.equals("claimed") || state.equals("deferred")) {
            template = template.withMetadata(new Claim(new Key("shop", "policy"), "id")
                    .mark(template.metadata())
                    .withAnnotation(Annotations.DEFERRED_DIGEST, state.equals("deferred") ? template.digest() : ""));
        }
        var situation = new Situation(
                state.equals("gone") ? null : template,
                null,
                List.of(),
                copies(WEB, copies),
                new Facts(List.of(), dependency));
        assertThat(describe(Fates.now(situation))).isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an empty CRD goes                       | CRD       |         | false | delete:UNSCHEDULED
            one of a wanted copy is held            | CRD       | east:0  | true  | IN_USE
            and waits for one that is leaving       | CRD       | east:0! | false | IN_USE
            one of the member's own objects is left | CRD       |         | true  | release:IN_USE
            a Namespace waits for what is leaving   | Namespace | east:0! | false | IN_USE
            and is left around what stays           | Namespace | east:0  | false | release:IN_USE
            """)
    void aContainerTakesNothingWithIt(String rule, String kind, String inside, boolean occupied, String expected) {
        SortedMap<String, Fate> fates = Fates.now(
                bound(kind.equals("CRD") ? DEFINITION : NAMESPACE, "placement: {}", "east:0", copies(WEB, inside)));
        assertThat(describe(Fates.inMember(fates.get("east"), () -> occupied))).isEqualTo(expected);
    }

    @Test
    void aBindingThatIsBehindItsTemplateShipsNothing() {
        Situation situation = bound(WEB, "clusters: [{name: east}]", "", List.of());
        Binding behind = situation
                .binding()
                .withMetadata(situation.binding().metadata().withAnnotation(Annotations.TEMPLATE_DIGEST, "older"));
        assertThat(describe(Fates.now(
                        new Situation(situation.template(), behind, List.of(), List.of(), situation.facts()))))
                .isEqualTo("east=OUTDATED_BINDING");
    }

    private static Situation bound(String kind, String spec, String copies, List<Copy> inside) {
        Binding binding =
                Samples.read(Binding.class, "{metadata: {name: b}, spec: {resource: {%s, name: x}, %s}}", kind, spec);
        return new Situation(template(kind), binding, List.of(), copies(kind, copies), new Facts(inside, false));
    }

    private static Unstructured template(String kind) {
        return Unstructured.of(Flow.tree("{" + kind + ", metadata: {name: x}}"));
    }

    private static List<Copy> copies(String kind, String text) {
        return Stream.of(Objects.toString(text, "").split(" ", -1))
                .filter(each -> !each.isEmpty())
                .map(each -> {
                    String[] parts = each.split("[:!+]", -1);
                    return new Copy(
                            template(kind).id(),
                            parts[0],
                            Integer.parseInt(parts[1]),
                            each.contains("!"),
                            each.contains("+"),
                            true,
                            null);
                })
                .toList();
    }

    private static String describe(SortedMap<String, Fate> fates) {
        return fates.entrySet().stream()
                .map(each -> each.getKey() + "=" + describe(each.getValue()))
                .collect(Collectors.joining(" "));
    }

    private static String describe(Fate fate) {
        if (fate instanceof Fate.Hold hold) {
            return hold.reason().name();
        }
        if (fate instanceof Fate.Release release) {
            return "release:" + release.spared();
        }
        return fate instanceof Fate.Delete delete ? "delete:" + delete.cause() : "write";
    }
}
