package dev.flotilla.plan;

import static dev.flotilla.plan.Hubs.DEPLOYMENTS;
import static dev.flotilla.plan.Hubs.EAST;
import static dev.flotilla.plan.Hubs.NOW;
import static dev.flotilla.plan.Hubs.PLANNER;
import static dev.flotilla.plan.Hubs.WEB;
import static dev.flotilla.plan.Hubs.WEST;
import static dev.flotilla.plan.Hubs.policy;
import static dev.flotilla.plan.Hubs.settled;
import static dev.flotilla.plan.Hubs.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What a what-if says of the brake and of failback. */
class SafeChangeForecastTest {
    private static final String BUDGET =
            "{apiVersion: flotilla.dev/v1alpha1, kind: DeletionBudget, metadata: {name: default}, spec: {%s}}";
    private static final String REBALANCE =
            "{apiVersion: flotilla.dev/v1alpha1, kind: RebalancePolicy, metadata: {name: home}, spec: {" + DEPLOYMENTS
                    + ", %s}}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a narrowed policy trips it    | 0 | [east, west] | ''                      | true
            unless there is room          | 1 | [east, west] | ''                      | false
            a move does not               | 0 | [west]       | ''                      | false
            nor do replicas that regroup  | 0 | [east, west] | 'replicaScheduling: {},' | false
            """)
    void saysWhetherTheBrakeWouldTrip(String rule, int most, String from, String division, boolean trips) {
        String placement = "placement: {" + division + " clusterAffinity: {clusterNames: %s}}";
        Snapshot hub =
                settled(EAST, WEST, WEB, BUDGET.formatted("maxDeletions: " + most), policy(placement.formatted(from)));

        Difference difference = new WhatIf(PLANNER)
                .predict(hub, Proposal.applying(snapshot(policy(placement.formatted("[east]")))), NOW);

        assertThat(difference.count(Difference.Action.DELETE)).isEqualTo(1);
        assertThat(difference.brakes())
                .isEqualTo(
                        trips
                                ? List.of(
                                        "DeletionBudget default would trip, and hold 1 of the 1 deletions that it counts.")
                                : List.of());
    }

    @Test
    void saysWhatARebalancePolicyWouldMove() {
        Snapshot away = settled(WEST, WEB, policy("placement: {replicaScheduling: {}}"));
        Cluster east = snapshot(EAST).clusters().get(0);
        ObjectNode ready = Json.tree(east);
        ready.withArray("/status/conditions").addObject().put("type", "Ready").put("status", "True");
        Snapshot hub = away.withClusters(
                List.of(Json.read(ready, Cluster.class), away.clusters().get(0)));

        Difference difference =
                new WhatIf(PLANNER).predict(hub, Proposal.applying(snapshot(REBALANCE.formatted("failback: {}"))), NOW);

        assertThat(difference.effects())
                .flatExtracting(Difference.Effect::notes)
                .containsExactly("RebalancePolicy shop/home governs its failback", "a failback to east would follow");
    }

    @Test
    void badInputIsRefusedWithTheFieldsName() {
        var inputs = new Inputs(KindScopes.namespaced(List.of()), "shop");
        inputs.add("a", Flow.tree(BUDGET.formatted("maxDeletions: -1")));
        inputs.add("b", Flow.tree(REBALANCE.formatted("failback: {}, unschedulable: {afterSeconds: -1}")));
        assertThat(String.join("\n", inputs.problems())).contains("spec.maxDeletions", "spec.unschedulable");
    }
}
