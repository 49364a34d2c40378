package dev.flotilla.plan;

import static dev.flotilla.plan.Hubs.DEPLOYMENTS;
import static dev.flotilla.plan.Hubs.EAST;
import static dev.flotilla.plan.Hubs.NOW;
import static dev.flotilla.plan.Hubs.PLANNER;
import static dev.flotilla.plan.Hubs.WEB;
import static dev.flotilla.plan.Hubs.WEB_ID;
import static dev.flotilla.plan.Hubs.WEST;
import static dev.flotilla.plan.Hubs.policy;
import static dev.flotilla.plan.Hubs.settled;
import static dev.flotilla.plan.Hubs.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.state.State;
import dev.flotilla.status.Aggregation;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TenantExplainerTest {
    private static final String PRODUCTION =
            "placement: {replicaScheduling: {}, clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}";

    @Test
    void thePlacementIsTheBindingsAndSaysSo() {
        Explanation explanation = explain(applied(settled(EAST, WEST, WEB, policy(PRODUCTION))));
        assertThat(explanation.state()).isEqualTo(State.SETTLED);
        assertThat(explanation.policy()).isEqualTo("PropagationPolicy shop/main");
        assertThat(explanation.clusters())
                .extracting(member -> member.name() + "=" + member.replicas())
                .containsExactly("east=3", "west=3");
        assertThat(explanation.scheduling().trigger()).contains("you may not list clusters");
    }

    @Test
    void aClaimByAPolicyOutOfSightStands() {
        Snapshot claimed = applied(settled(EAST, WEB, policy("ClusterPropagationPolicy", "fleet", DEPLOYMENTS)));
        Explanation explanation = explain(Overlay.apply(claimed, snapshot(policy(""))));
        assertThat(explanation.state()).isEqualTo(State.SETTLED);
        assertThat(explanation.policy()).isEqualTo("ClusterPropagationPolicy fleet");
        assertThat(explanation.policies())
                .extracting(verdict -> verdict.policy().name())
                .containsExactly("fleet");
    }

    @Test
    void whatIsStuckIsNeverCalledSettled() {
        Snapshot placed = settled(EAST, WEB, policy(PRODUCTION));
        Binding binding = applied(placed).bindings().get(0);
        Binding edited = binding.withMetadata(binding.metadata().withGeneration(99));

        assertThat(explain(snapshot(WEB)).summary()).isEqualTo("no policy selects it");
        assertThat(explain(snapshot(WEB, policy(""))).summary()).contains("has not been applied");
        assertThat(explain(settled(EAST, WEB, policy(PRODUCTION.replace("prod}", "test}"))))
                        .summary())
                .startsWith("NoClusterFit");
        assertThat(explain(placed).summary()).isEqualTo("the copy in east is not applied yet");
        assertThat(explain(placed.withBindings(List.of(edited))).summary()).contains("not been scheduled");
        assertThat(explain(Overlay.apply(applied(placed), snapshot(WEB.replace("web:1", "web:2"))))
                        .summary())
                .contains("has not reached its binding");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            one that names the cluster is run  | clusterNames: [east] | true
            one that names another is not      | clusterNames: [west] | false
            labels out of sight are not guessed | labelSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]} | false
            """)
    void anOverrideIsJudgedOnlyByNames(String rule, String target, boolean fails) {
        String broken = policy(
                "OverridePolicy",
                "broken",
                "overrideRules: [{targetCluster: {" + target
                        + "}, overriders: {plaintext: [{path: /absent, operator: remove}]}}]");
        assertThat(explain(applied(settled(EAST, WEB, policy(PRODUCTION), broken)))
                        .clusters()
                        .get(0)
                        .problem()
                        .contains("shop/broken"))
                .isEqualTo(fails);
    }

    private static Snapshot applied(Snapshot hub) {
        return hub.withBindings(hub.bindings().stream()
                .map(binding -> binding.withStatus(binding.status()
                        .withAggregatedStatus(binding.spec().holders().stream()
                                .map(cluster -> new MemberStatus(cluster, null, true, "", Health.HEALTHY))
                                .toList())))
                .toList());
    }

    /** With only what Kubernetes' view role shows of the namespace. */
    private static Explanation explain(Snapshot hub) {
        Snapshot visible = hub.withClusters(List.of())
                .withWorks(List.of())
                .withPolicies(hub.policies().stream()
                        .filter(policy -> policy.key().namespaced())
                        .toList());
        return new TenantExplainer(PLANNER, Set.of(Kinds.CLUSTER, Kinds.CLUSTER_POLICY, Kinds.WORK))
                .explain(visible, WEB_ID, NOW);
    }

    @Test
    void thePodsOwnReasonAndDriftComeThroughTheBinding() {
        Snapshot hub = settled(EAST, WEB, policy(""));
        Work.Status status = Flow.read(Work.Status.class, """
            {conditions: [{type: Applied, status: 'True'}], manifestStatuses: [
              {health: Unhealthy, troubles: [{reason: ImagePullBackOff}], drift: [{path: /spec/paused, found: a-value}]}]}""");
        Binding binding = hub.bindings().get(0);
        Binding reported = binding.withStatus(
                Aggregation.of(binding, List.of(hub.works().get(0).withStatus(status)), NOW));

        Explanation explanation = explain(hub.withBindings(List.of(reported)));

        assertThat(explanation.causes())
                .extracting(cause -> cause.text())
                .containsExactly(
                        "it is unhealthy in east: ImagePullBackOff", "its copy in east has drifted: /spec/paused");
        assertThat(Json.text(reported)).doesNotContain("a-value");
    }
}
