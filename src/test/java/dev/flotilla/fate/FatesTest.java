package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Clusters are named for their state: east and west are Ready, "down" and "fenced" are not, "going" and "given-up" are
 * being removed, and nothing can be rendered for "odd". A copy is its cluster and share, with ! if its Work is deleted,
 * + if that says "preserve", ^ if it is healthy, * if it also has a Ready condition, $ if it is bound, and >west if it
 * has been waiting for west for a minute.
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
                    "{metadata: {name: %s, deletionTimestamp: %s}, spec: {taints: [%s]}, status: {conditions: [{type: Ready, status: '%s'}]}}",
                    name,
                    Set.of("going", "given-up").contains(name) ? "'2030-01-01T00:00:00Z'" : "null",
                    Map.of(
                                    "drained",
                                    "{key: drain, effect: NoExecute}",
                                    "fenced",
                                    "{key: " + Taint.OUT_OF_SERVICE + ", effect: NoSchedule}")
                            .getOrDefault(name, ""),
                    Set.of("down", "fenced").contains(name) ? "False" : "True"));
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

        @Override
        public Stream<Copy> beside(Copy copy) {
            return inside.stream();
        }

        @Override
        public boolean isAbandoned(Cluster cluster) {
            return cluster.name().equals("given-up");
        }

        @Override
        public Instant now() {
            return Samples.NOW;
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a target is written                        | clusters: [{name: east}]                          |               | east=write
            a dependency's cluster too                 | requiredBy: [{name: p, clusters: [{name: west}]}] |               | west=write
            a removed cluster gets nothing             | clusters: [{name: going}]                         |               |
            and keeps its copy                         | clusters: [{name: going}]                         | going:0       | going=AWAITS_REPLACEMENT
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
            also if its cluster is down                | clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: down, purgeMode: Directly}] | down:0! | down=delete:EVICTED west=AWAITS_PURGE
        unless that is out of service              | clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: fenced, purgeMode: Directly}] | fenced:0! | fenced=delete:EVICTED west=write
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
            and for what stays                      | Namespace | east:0  | false | IN_USE
            """)
    void aContainerTakesNothingWithIt(String rule, String kind, String inside, boolean occupied, String expected) {
        SortedMap<String, Fate> fates = Fates.now(
                bound(kind.equals("CRD") ? DEFINITION : NAMESPACE, "placement: {}", "east:0", copies(WEB, inside)));
        assertThat(describe(Fates.inMember(fates.get("east"), Json.object(), () -> occupied)))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a healthy copy waits for the one that grows | west: 2          | east:2^                | east=AWAITS_HEALTH west=write
        until that is healthy                       | west: 2          | east:2^>west west:2    | east=AWAITS_HEALTH west=write
        and then goes                               | west: 2          | east:2^>west west:2^   | east=delete:UNSCHEDULED west=write
        but not for a report from before an outage  | down: 2          | east:2^>down down:2^   | down=write east=AWAITS_HEALTH
        nor for silence, where it speaks itself     | west: 2          | east:2*>west west:2^   | east=AWAITS_HEALTH west=write
        a share shrinks only then too               | east: 1, west: 3 | east:2^ west:2^        | east=AWAITS_HEALTH west=write
        an unhealthy one does not wait              | east: 1, west: 3 | east:2 west:2^         | east=write west=write
        nor does a scale-down                       | east: 1, west: 1 | east:2^ west:2         | east=write west=write
        nor a narrowed policy                       | west: 2          | east:2^ west:2         | east=delete:UNSCHEDULED west=write
        nor a copy whose replacement is given up    | north: 2         | east:2^>west north:2   | east=delete:UNSCHEDULED north=write
        a removed cluster is drained                | west: 2          | going:2^ west:2        | going=AWAITS_HEALTH west=write
        and loses what has moved                    | west: 2          | going:2^ west:2^       | going=delete:CLUSTER_REMOVED west=write
        what fits nowhere stays                     |                  | going:2^               | going=STRANDED
        and is released in the end                  |                  | going:2^!              | going=release:STRANDED
        as is all, once the drain is given up       | west: 2          | given-up:2^! west:2    | given-up=release:STRANDED west=write
        """)
    void aMoveStartsBeforeItStops(String rule, String shares, String copies, String expected) {
        assertThat(describe(Fates.now(bound(WEB, divided(shares), copies, List.of()))))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the old copy goes first         | west: 2          | east:2^       | east=delete:UNSCHEDULED west=AWAITS_PURGE
        unless no new one can be made   | odd: 2           | east:2^       | east=AWAITS_REPLACEMENT odd=RENDER_FAILED
        a share shrinks first           | east: 1, west: 3 | east:2^ west:2^ | east=write west=AWAITS_PURGE
        the others still get edits      | east: 2, west: 2 | down:2! east:2^ | down=delete:UNSCHEDULED east=write west=AWAITS_PURGE
        """)
    void aDirectPurgeHoldsForEveryMove(String rule, String shares, String copies, String expected) {
        String spec = divided(shares) + ", failover: {cluster: {purgeMode: Directly}}";
        assertThat(describe(Fates.now(bound(WEB, spec, copies, List.of())))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"60, delete:UNSCHEDULED", "61, AWAITS_HEALTH"})
    void aWrittenGracePeriodEndsTheWait(String seconds, String expected) {
        Situation waiting = bound(WEB, divided("west: 2"), "east:2^>west west:2", List.of());
        Binding limited = waiting.binding()
                .withMetadata(waiting.binding().metadata().withAnnotation(Annotations.GRACE_PERIOD, seconds));

        assertThat(describe(Fates.now(new Situation(
                                waiting.template(), limited, List.of(), waiting.copies(), waiting.facts()))
                        .get("east")))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a bound claim stays                | apiVersion: v1, kind: PersistentVolumeClaim | east:0$  | HOLDS_DATA
        also without its Work              | apiVersion: v1, kind: PersistentVolumeClaim | east:0$! | release:HOLDS_DATA
        one that was never bound goes      | apiVersion: v1, kind: PersistentVolumeClaim | east:0   | delete:UNSCHEDULED
        a StatefulSet with disks stops     | 'apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 1, volumeClaimTemplates: [{}]}' | east:1 | PARKED
        one without goes                   | 'apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 1}' | east:1 | delete:UNSCHEDULED
        """)
    void dataOutlivesAMove(String rule, String kind, String copies, String expected) {
        assertThat(describe(Fates.now(bound(kind, "placement: {}", copies, List.of()))
                        .get("east")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        UNSCHEDULED      | {apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: disk}} | release:HOLDS_DATA
        TEMPLATE_DELETED | {apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: disk}} | delete:TEMPLATE_DELETED
        BINDING_DELETED  | {spec: {replicas: 1, volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}} | release:HOLDS_DATA
        BINDING_DELETED  | {spec: {replicas: 1, volumeClaimTemplates: [{}]}} | delete:BINDING_DELETED
        """)
    void theMemberHasTheLastWordOnData(Fate.Cause cause, String object, String expected) {
        assertThat(describe(Fates.inMember(new Fate.Delete(cause, false), Flow.tree(object), () -> false)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"east:1, PROTECTED", "east:1!, release:PROTECTED"})
    void aProtectedTemplateLosesNoCopy(String copies, String expected) {
        Situation plain = bound(WEB, "placement: {}", copies, List.of());
        Unstructured labelled = plain.template()
                .withMetadata(plain.template().metadata().withLabel(Labels.DELETION_PROTECTED, "Always"));

        assertThat(describe(
                        Fates.now(new Situation(labelled, plain.binding(), List.of(), plain.copies(), plain.facts()))
                                .get("east")))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a Service waits for a workload    | apiVersion: v1, kind: Service         | drained | apiVersion: apps/v1, kind: Deployment | 2 | SURROUNDS
        but only in a drain               | apiVersion: v1, kind: Service         | east    | apiVersion: apps/v1, kind: Deployment | 2 | delete:UNSCHEDULED
        and not for one with no replicas  | apiVersion: v1, kind: Service         | drained | apiVersion: apps/v1, kind: Deployment | 0 | delete:UNSCHEDULED
        a DaemonSet has pods all the same | apiVersion: v1, kind: Service         | drained | apiVersion: apps/v1, kind: DaemonSet  | 0 | SURROUNDS
        a custom kind may have too        | apiVersion: v1, kind: Secret          | drained | apiVersion: db.example/v1, kind: Db   | 0 | SURROUNDS
        or may be what a workload needs   | apiVersion: db.example/v1, kind: Db   | drained | apiVersion: apps/v1, kind: Deployment | 2 | SURROUNDS
        equals do not wait for each other | apiVersion: v1, kind: Service         | drained | apiVersion: v1, kind: Secret          | 0 | delete:UNSCHEDULED
        """)
    void aDrainTakesWhatRunsNoPodsLast(
            String rule, String kind, String cluster, String other, int share, String expected) {
        Situation situation = bound(kind, "placement: {}", cluster + ":0", copies(other, cluster + ":" + share));
        assertThat(describe(Fates.now(situation).get(cluster))).isEqualTo(expected);
    }

    private static String divided(String shares) {
        Map<String, String> byCluster = Json.strings(Flow.tree("{" + Objects.toString(shares, "") + "}"));
        return "placement: {replicaScheduling: {replicaSchedulingType: Divided}}, replicas: %d, clusters: [%s]"
                .formatted(
                        Math.max(
                                2,
                                byCluster.values().stream()
                                        .mapToInt(Integer::parseInt)
                                        .sum()),
                        byCluster.entrySet().stream()
                                .map(each -> "{name: " + each.getKey() + ", replicas: " + each.getValue() + "}")
                                .collect(Collectors.joining(", ")));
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
        Binding binding = Samples.read(
                Binding.class,
                "{metadata: {name: b, labels: {binding.karmada.io/managed-by: test}}, spec: {resource: {%s, name: x}, %s}}",
                kind,
                spec);
        return new Situation(template(kind), binding, List.of(), copies(kind, copies), new Facts(inside, false));
    }

    private static Unstructured template(String kind) {
        return Unstructured.of(Flow.tree("{" + kind + ", metadata: {name: x}}"));
    }

    private static List<Copy> copies(String kind, String text) {
        return Stream.of(Objects.toString(text, "").split(" ", -1))
                .filter(each -> !each.isEmpty())
                .map(each -> {
                    String[] parts = each.split("[:!+^*$>]", -1);
                    String status = each.contains("*")
                            ? "{conditions: [{type: Ready}]}"
                            : each.contains("$") ? "{phase: Bound}" : "{}";
                    var seen = new Seen(
                            true,
                            each.matches(".*[*^].*") ? Health.HEALTHY : Health.UNHEALTHY,
                            RawJson.of(Flow.tree(status)));
                    Handover handover = each.contains(">")
                            ? new Handover(
                                    Samples.NOW.minusSeconds(60), new TreeSet<>(List.of(parts[parts.length - 1])))
                            : null;
                    return new Copy(
                            template(kind).id(),
                            parts[0],
                            Integer.parseInt(parts[1]),
                            each.contains("!"),
                            each.contains("+"),
                            true,
                            null,
                            seen,
                            handover,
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
