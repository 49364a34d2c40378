package dev.flotilla.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Scope;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.Outcome;
import dev.flotilla.plan.Plan;
import dev.flotilla.plan.Planner;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.scheduler.Placer;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadChangesTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final Planner PLANNER = new Planner(new BuiltinInterpreter(), Scope.DEFAULT, new Placer(false));
    private static final String OBJECTS = """
        {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}, spec: {taints: []}}
        {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: west}}
        {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u}, spec: {replicas: 2, template: {spec: {containers: [{image: old}]}}}}
        {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, labels: {propagationpolicy.karmada.io/permanent-id: id}, \
        annotations: {propagationpolicy.karmada.io/namespace: shop, propagationpolicy.karmada.io/name: main}}, \
        spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: other}}}
        {apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: main}, \
        spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {clusterAffinity: {clusterNames: [east]}}}}""";

    @Test
    void aHubThatFlotillaAgreesWithHasNoFindings() {
        assertThat(WorkloadChanges.of(placed(OBJECTS), PLANNER, NOW)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a move names the new copy   | [east]      | [west]                                    | created in west
        and the old one             | [east]      | [west]                                    | deleted from east
        another pod is a restart    | image: old  | image: new                                | restarted in east: /spec/template/spec/containers/0/image
        another count is a change   | replicas: 2 | replicas: 3                               | changed in east: /spec/replicas
        a taint will evict          | taints: []  | taints: [{key: drain, effect: NoExecute}] | evicted from east
        no fit leaves copies alone  | [east]      | [north]                                   | left as it is
        an autoscaler adds a label  | name: other | name: web                                 | retain-replicas
        """)
    void listsWhatWouldBeTouched(String rule, String was, String is, String expected) {
        Snapshot before = placed(OBJECTS);
        Snapshot hub =
                read(OBJECTS.replace(was, is)).withBindings(before.bindings()).withWorks(before.works());
        assertThat(WorkloadChanges.of(hub, PLANNER, NOW)).anySatisfy(finding -> {
            assertThat(finding.subject()).isEqualTo("Deployment shop/web");
            assertThat(finding.detail()).contains(expected);
        });
    }

    @Test
    void listsCopiesWhoseBindingIsGone() {
        Snapshot hub = placed(OBJECTS).withTemplates(List.of()).withBindings(List.of());
        assertThat(WorkloadChanges.of(hub, PLANNER, NOW))
                .extracting(Finding::detail)
                .containsExactly("deleted from east, since its binding is gone");
    }

    @Test
    void aCodeAcceptsOneListInAnyOrder() {
        var one = new Finding(Finding.Topic.WORKLOAD, "web", "deleted from east");
        var other = new Finding(Finding.Topic.WORKLOAD, "web", "created in west");
        assertThat(Finding.code(List.of(one, other)))
                .isEqualTo(Finding.code(List.of(other, one)))
                .isNotEqualTo(Finding.code(List.of(one)));
    }

    private static Snapshot placed(String objects) {
        Snapshot snapshot = read(objects);
        Plan plan = PLANNER.plan(snapshot, NOW);
        return snapshot.withBindings(plan.outcomes().stream()
                        .map(Outcome::binding)
                        .filter(Objects::nonNull)
                        .toList())
                .withWorks(plan.outcomes().stream()
                        .flatMap(outcome -> plan.works(plan.delivery(outcome)).stream())
                        .toList());
    }

    private static Snapshot read(String objects) {
        var inputs = new Inputs(kind -> !kind.equals(Kinds.CLUSTER.gvk()), "shop");
        objects.lines().forEach(line -> inputs.add("test", Flow.tree(line)));
        assertThat(inputs.problems()).isEmpty();
        return inputs.snapshot();
    }
}
