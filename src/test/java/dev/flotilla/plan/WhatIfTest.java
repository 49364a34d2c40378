package dev.flotilla.plan;

import static dev.flotilla.plan.Hubs.EAST;
import static dev.flotilla.plan.Hubs.NOW;
import static dev.flotilla.plan.Hubs.PLANNER;
import static dev.flotilla.plan.Hubs.SECRET;
import static dev.flotilla.plan.Hubs.WEB;
import static dev.flotilla.plan.Hubs.WEST;
import static dev.flotilla.plan.Hubs.policy;
import static dev.flotilla.plan.Hubs.settled;
import static dev.flotilla.plan.Hubs.snapshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.render.FieldChange;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WhatIfTest {
    private static final String DIVIDED =
            "propagateDeps: true, placement: {replicaScheduling: {}, clusterAffinity: %s}";
    private static final String IN_PROD = policy(DIVIDED.formatted("{labelSelector: {matchLabels: {env: prod}}}"));

    private final Snapshot hub = settled(EAST, WEST, WEB, SECRET, IN_PROD);

    @Test
    void applyingWhatIsThereChangesNothing() {
        assertThat(predict(hub, EAST, WEB, SECRET, IN_PROD).effects()).isEmpty();
    }

    @Test
    void aStagedEditShowsItsStagesAndAScalingNone() {
        String staged =
                "{apiVersion: flotilla.dev/v1alpha1, kind: RolloutPolicy, metadata: {name: p}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],"
                        + " stages: [{name: canary, clusters: {clusterNames: [west]}, soakSeconds: 60}]}}";
        Snapshot careful = settled(EAST, WEST, WEB, SECRET, IN_PROD, staged);

        assertThat(predict(careful, WEB.replace("web:1", "web:2"))
                        .effects()
                        .get(0)
                        .notes())
                .containsExactly("it rolls out in stages: canary: west, with a soak of 60 s; then (the rest): east");
        assertThat(predict(careful, WEB.replace("replicas: 6", "replicas: 8"))
                        .effects()
                        .get(0)
                        .notes())
                .isEmpty();
        assertThat(predict(hub, staged, WEB.replace("web:1", "web:2"))
                        .effects()
                        .get(0)
                        .notes())
                .singleElement()
                .asString()
                .contains("apply the policy first");
    }

    @Test
    void aNarrowedPolicyMovesReplicasAndTheirDependencies() {
        assertThat(moves(predict(hub, policy(DIVIDED.formatted("{clusterNames: [east]}")))))
                .containsExactly("web CHANGE east 3>6", "web DELETE west 3>0", "key DELETE west 0>0");
    }

    @Test
    void aLostClustersReplicasGoElsewhere() {
        assertThat(moves(new WhatIf(PLANNER).predict(hub, Snapshot.EMPTY, Set.of("east"), NOW)))
                .containsExactly("web DELETE east 3>0", "web CHANGE west 3>6", "key DELETE east 0>0");
        assertThatThrownBy(() -> new WhatIf(PLANNER).predict(hub, Snapshot.EMPTY, Set.of("north"), NOW))
                .hasMessage("there is no cluster named north");
    }

    @Test
    void aNewClusterGetsCopiesButNoDividedReplicas() {
        String north = EAST.replace("east", "north");
        assertThat(moves(predict(hub, north))).isEmpty();
        assertThat(moves(predict(settled(EAST, WEB, policy("")), north))).containsExactly("web CREATE north 0>6");
    }

    @Test
    void aTypingErrorIsAProblemAndDeletesNothing() {
        assertThat(predict(hub, policy(DIVIDED.formatted("{clusterNames: [eats]}")))
                        .effects())
                .singleElement()
                .satisfies(effect -> {
                    assertThat(effect.problem()).startsWith("NoClusterFit").endsWith("the running copies stay");
                    assertThat(effect.copies()).isEmpty();
                });
    }

    @Test
    void suspensionAndPreservationSpareTheCopy() {
        String narrowed = DIVIDED.formatted("{clusterNames: [east]}");
        Difference suspended = predict(hub, policy(narrowed + ", suspension: {dispatching: true}"));
        assertThat(moves(suspended)).isEmpty();
        assertThat(suspended.effects().get(0).problem()).isEqualTo("held back in east, west: dispatch is suspended");
        assertThat(moves(predict(hub, policy(narrowed + ", preserveResourcesOnDeletion: true"))))
                .contains("web RELEASE west 3>0");
    }

    @Test
    void anOldCopyStaysWhileItsReplacementCannotBeRendered() {
        String broken = policy(
                "OverridePolicy",
                "bad",
                "targetCluster: {clusterNames: [west]}, overriders: {plaintext: [{operator: remove, path: /absent}]}");
        Snapshot inEast =
                settled(EAST, WEST, WEB, broken, policy("placement: {clusterAffinity: {clusterNames: [east]}}"));
        Difference difference = predict(inEast, policy("placement: {clusterAffinity: {clusterNames: [west]}}"));
        assertThat(moves(difference)).isEmpty();
        assertThat(difference.effects().get(0).problem()).startsWith("held back in west");
    }

    @Test
    void aLazyPolicysEditWaitsForTheTemplate() {
        String lazy = policy(DIVIDED.formatted("{clusterNames: [east]}") + ", activationPreference: Lazy");
        assertThat(moves(predict(hub, lazy))).isEmpty();
        assertThat(moves(predict(hub, lazy, WEB.replace("web:1", "web:2")))).contains("web DELETE west 3>0");
    }

    @Test
    void aTemplateEditShowsItsOwnFieldsAndNotTheHubsDefaults() {
        Snapshot defaulted =
                settled(EAST, WEB.replace("name: app,", "name: app, imagePullPolicy: Always,"), policy(""));
        assertThat(predict(defaulted, WEB.replace("web:1", "web:2"))
                        .effects()
                        .get(0)
                        .copies()
                        .get(0)
                        .fields())
                .containsExactly(
                        new FieldChange("replace", "/spec/template/spec/containers/0/image", "\"web:1\"", "\"web:2\""));
    }

    @Test
    void aFieldThatTheLastApplySetIsRemovedWithIt() {
        String applied =
                "annotations: {kubectl.kubernetes.io/last-applied-configuration: '{\"spec\": {\"paused\": true}}'}, labels:";
        Snapshot paused = settled(
                EAST, WEB.replace("labels:", applied).replace("replicas: 6", "replicas: 6, paused: true"), policy(""));
        assertThat(predict(paused, WEB).effects().get(0).copies().get(0).fields())
                .containsExactly(new FieldChange("remove", "/spec/paused", "true", ""));
    }

    @Test
    void aSecretsValuesAreHidden() {
        assertThat(Json.text(predict(hub, SECRET.replace("data: {token: c2VjcmV0}", "stringData: {token: hunter2}"))))
                .contains("/data/token")
                .doesNotContain("c2VjcmV0", "hunter2", "aHVudGVyMg");
    }

    private static Difference predict(Snapshot hub, String... changes) {
        return new WhatIf(PLANNER).predict(hub, snapshot(changes), Set.of(), NOW);
    }

    private static List<String> moves(Difference difference) {
        return difference.effects().stream()
                .flatMap(effect -> effect.copies().stream()
                        .map(copy -> "%s %s %s %d>%d"
                                .formatted(
                                        effect.template().name(),
                                        copy.action(),
                                        copy.cluster(),
                                        copy.replicasBefore(),
                                        copy.replicasAfter())))
                .toList();
    }

    @Test
    void aMoveSaysWhereDataStaysAndWhereDisksAreEmpty() {
        String database = WEB.replace("Deployment", "StatefulSet")
                .replace("replicas: 6,", "replicas: 6, volumeClaimTemplates: [{}],");
        String inEast =
                policy("placement: {clusterAffinity: {clusterNames: [east]}}").replace("Deployment", "StatefulSet");
        Snapshot placed = settled(EAST, WEST, database, inEast);
        Snapshot running = placed.withBindings(placed.bindings().stream()
                .map(binding -> binding.withStatus(binding.status()
                        .withAggregatedStatus(List.of(new MemberStatus("east", null, true, "", Health.HEALTHY)))))
                .toList());

        Difference difference = predict(running, inEast.replace("[east]", "[west]"));

        assertThat(moves(difference)).containsExactly("web CHANGE east 6>0", "web CREATE west 0>6");
        assertThat(difference.effects().get(0).notes())
                .containsExactly(
                        "the copy in east is held, because it has disks there, and so stays with no replicas",
                        "it starts on an empty disk in west; its data is in east");
    }

    @Test
    void anOverrideThatAQuotaRefusesChangesNothing() {
        String quota =
                "{apiVersion: policy.karmada.io/v1alpha1, kind: FederatedResourceQuota, metadata: {name: team}, spec: {overall: {cpu: '5'}}}";
        String requests = """
                {apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: more},
                 spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{overriders: {plaintext: [
                   {path: /spec/template/spec/containers/0/resources, operator: add, value: {requests: {cpu: '1'}}}]}}]}}""";

        Difference difference = predict(settled(EAST, WEST, WEB, SECRET, IN_PROD, quota), requests);

        assertThat(moves(difference)).isEmpty();
        assertThat(difference.effects())
                .singleElement()
                .extracting(Difference.Effect::problem)
                .asString()
                .contains("bring the namespace to 6");
    }
}
