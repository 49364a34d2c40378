package dev.flotilla.plan;

import static dev.flotilla.plan.Hubs.DEPLOYMENTS;
import static dev.flotilla.plan.Hubs.EAST;
import static dev.flotilla.plan.Hubs.NOW;
import static dev.flotilla.plan.Hubs.PLANNER;
import static dev.flotilla.plan.Hubs.SECRET;
import static dev.flotilla.plan.Hubs.WEB;
import static dev.flotilla.plan.Hubs.WEB_ID;
import static dev.flotilla.plan.Hubs.WEST;
import static dev.flotilla.plan.Hubs.policy;
import static dev.flotilla.plan.Hubs.settled;
import static dev.flotilla.plan.Hubs.snapshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flotilla.Flow;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.scheduler.Account;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ExplainerTest {
    private static final Path RECORDED = Path.of(System.getProperty("flotilla.recorded-plans", "../shared/cases/plan"));

    @Test
    void saysWhyEachPolicyLost() {
        String byName = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]";
        Explanation explanation = explain(snapshot(
                EAST,
                WEB,
                policy("PropagationPolicy", "a", byName),
                policy("PropagationPolicy", "b", byName),
                policy(""),
                policy("PropagationPolicy", "low", byName + ", priority: -1"),
                policy("ClusterPropagationPolicy", "fleet", byName + ", priority: 9")));
        assertThat(explanation.policy()).isEqualTo("PropagationPolicy shop/a");
        assertThat(explanation.policies())
                .extracting(verdict -> verdict.policy().name() + ": " + verdict.reason())
                .containsExactly(
                        "a: it selects the template by name, at priority 0",
                        "b: it ties, and its name comes later",
                        "main: it selects by kind, which is less specific",
                        "low: its priority -1 is lower",
                        "fleet: any PropagationPolicy goes before a ClusterPropagationPolicy");
    }

    @Test
    void saysThatAClaimIsKept() {
        Snapshot later = Overlay.apply(
                settled(EAST, WEB, policy("")),
                snapshot(policy("PropagationPolicy", "better", DEPLOYMENTS + ", priority: 1")));
        assertThat(explain(later).policies().get(1).reason()).contains("a claim is kept");
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            apiVersion: apps/v1beta1, kind: Deployment                                     | it selects apps/v1beta1 Deployment, and the template is apps/v1 Deployment
            apiVersion: apps/v1, kind: deployment                                          | it selects apps/v1 deployment, and the template is apps/v1 Deployment
            apiVersion: apps/v1, kind: Deployment, name: wbe                               | it selects the name wbe
            apiVersion: apps/v1, kind: Deployment, namespace: bank                         | it selects only in the namespace bank
            apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: db}} | the template's labels do not satisfy app=db
            apiVersion: apps/v1, kind: Deployment, name: database                          |
            apiVersion: apps/v1beta1, kind: Deployment, namespace: bank                    |
            """)
    void findsNearMisses(String selector, String expected) {
        Explanation explanation = explain(snapshot(
                EAST, WEB, policy("ClusterPropagationPolicy", "near", "resourceSelectors: [{" + selector + "}]")));
        assertThat(explanation.state()).isEqualTo(State.WAITING);
        assertThat(explanation.policies())
                .extracting(Explanation.PolicyVerdict::reason)
                .isEqualTo(Stream.ofNullable(expected).toList());
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            dependentOverrides: [late]                                  | WAITING     | Create those overrides
            schedulerName: other                                        | UNPLACED    | Check that this scheduler
            placement: {clusterAffinity: {clusterNames: [north]}}       | UNPLACED    | Correct the policy's cluster affinity
            placement: {spreadConstraints: [{minGroups: 2}]}            | UNPLACED    | Loosen the spread constraints
            placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}} | UNPLACED | Lower the replicas
            suspension: {dispatching: true}                             | HELD        | Remove the suspension
            schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: absent} | FAILING | Correct what the message names
            """)
    void namesTheNextThingToDo(String spec, State state, String next) {
        Explanation explanation = explain(settled(EAST, WEB, policy(spec)));
        assertThat(explanation.state()).isEqualTo(state);
        assertThat(explanation.next()).startsWith(next);
    }

    @ParameterizedTest
    @CsvSource({
        "True, Healthy, SETTLED, every copy is applied and healthy",
        "True, Unhealthy, UNHEALTHY, it is unhealthy in east",
        "False, Unknown, FAILING, 'its copy is refused in east, where older content runs: no room'"
    })
    void reportsWhatTheMemberSays(String applied, String health, State state, String summary) {
        Snapshot hub = settled(EAST, WEB, policy(""));
        Work.Status status = Flow.read(
                Work.Status.class,
                "{conditions: [{type: Applied, status: '" + applied
                        + "', message: no room}], manifestStatuses: [{health: " + health + "}]}");
        Explanation explanation =
                explain(hub.withWorks(List.of(hub.works().get(0).withStatus(status))));
        assertThat(explanation.state()).isEqualTo(state);
        assertThat(explanation.summary()).isEqualTo(summary);
    }

    @Test
    void aDependencyIsExplainedFromItsParentsBindingWithoutItsData() {
        Snapshot hub = settled(
                EAST,
                WEST,
                WEB,
                SECRET,
                policy("propagateDeps: true, placement: {clusterAffinity: {clusterNames: [west]}}"),
                policy(
                        "OverridePolicy",
                        "swap",
                        "resourceSelectors: [{apiVersion: v1, kind: Secret}], overriders: {plaintext: [{operator: replace, path: /data/token, value: b3RoZXI}]}"));
        Explanation explanation = new Explainer(PLANNER)
                .explain(hub, new ObjectId("v1", "Secret", "shop", "key"), NOW)
                .orElseThrow();
        assertThat(explanation.clusters().get(1).detail()).isEqualTo("it is a dependency of shop/web-deployment");
        assertThat(Json.text(explanation)).contains("/data/token").doesNotContain("c2VjcmV0", "b3RoZXI");
        assertAgreement(PLANNER, hub);
    }

    @Test
    void agreesWithTheDecisionOnPlansRecordedFromKarmada() throws IOException {
        assumeTrue(Files.isDirectory(RECORDED), "no recorded plans at hand");
        try (Stream<Path> files = Files.list(RECORDED)) {
            assertThat(files.toList()).isNotEmpty().allSatisfy(file -> {
                Snapshot snapshot = snapshot(Json.parse(Files.readAllBytes(file))
                        .at("/input/items")
                        .valueStream()
                        .map(ObjectNode.class::cast)
                        .toList());
                try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
                    assertAgreement(new Planner(interpreter, Scope.DEFAULT, new Placer(false)), snapshot);
                }
            });
        }
    }

    /** Explains each template alone, on the settled hub, and compares that with the plan of the whole. */
    private static void assertAgreement(Planner planner, Snapshot snapshot) {
        Plan plan = planner.plan(snapshot, NOW);
        Snapshot settled = plan.settled();
        assertThat(plan.outcomes()).isNotEmpty().allSatisfy(outcome -> {
            Explanation explanation = new Explainer(planner)
                    .explain(settled, outcome.template().id(), NOW)
                    .orElseThrow();
            assertThat(explanation.policy()).isEqualTo(outcome.policy());
            assertThat(
                            explanation.scheduling() == null
                                    ? null
                                    : explanation.scheduling().reason())
                    .isEqualTo(
                            outcome.decision() == null
                                    ? null
                                    : outcome.decision().reason());
            List<Explanation.Member> chosen = explanation.clusters().stream()
                    .filter(member -> member.verdict() == Account.Verdict.CHOSEN)
                    .toList();
            assertThat(chosen)
                    .extracting(member -> new TargetCluster(member.name(), member.replicas()))
                    .isEqualTo(plan.delivery(outcome).holders().stream()
                            .map(name -> new TargetCluster(name, outcome.share(name)))
                            .toList());
            assertThat(chosen.stream()
                            .filter(member -> member.problem().isEmpty())
                            .map(Explanation.Member::name))
                    .containsExactlyElementsOf(plan.works(plan.delivery(outcome)).stream()
                            .map(Work::cluster)
                            .toList());
        });
    }

    private static Explanation explain(Snapshot snapshot) {
        return new Explainer(PLANNER).explain(snapshot, WEB_ID, NOW).orElseThrow();
    }
}
