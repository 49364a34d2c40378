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

import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhatIfTest {
    private static final String DIVIDED =
            "propagateDeps: true, placement: {replicaScheduling: {}, clusterAffinity: %s}";
    private static final String IN_PROD = policy(DIVIDED.formatted("{labelSelector: {matchLabels: {env: prod}}}"));

    private static final Proposal NOTHING = Proposal.applying(Snapshot.EMPTY);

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
        assertThat(moves(new WhatIf(PLANNER).predict(hub, NOTHING.withLost(Set.of("east")), NOW)))
                .containsExactly("web DELETE east 3>0", "web CHANGE west 3>6", "key DELETE east 0>0");
        assertThatThrownBy(() -> new WhatIf(PLANNER).predict(hub, NOTHING.withLost(Set.of("north")), NOW))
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
        return new WhatIf(PLANNER).predict(hub, Proposal.applying(snapshot(changes)), NOW);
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

    @Test
    void aDeletedWorkloadTakesItsDependencyAlongUnlessItIsPreserved() {
        Proposal deletion = NOTHING.withDeleted(Set.of(Hubs.WEB_ID));
        Snapshot preserving = settled(EAST, WEB, policy("preserveResourcesOnDeletion: true"));

        Difference difference = new WhatIf(PLANNER).predict(hub, deletion, NOW);

        assertThat(moves(difference))
                .containsExactly(
                        "web DELETE east 3>0", "web DELETE west 3>0", "key DELETE east 0>0", "key DELETE west 0>0");
        assertThat(difference.effects()).extracting(Difference.Effect::problem).containsOnly("");
        assertThat(moves(new WhatIf(PLANNER).predict(preserving, deletion, NOW)))
                .containsExactly("web RELEASE east 6>0");
    }

    @Test
    void aDeletedPolicyLeavesTheCopiesAndADeletedNamespaceTakesThem() {
        Snapshot whole = settled(EAST, WEB, policy(""), "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
        Function<ObjectId, Difference> without =
                id -> new WhatIf(PLANNER).predict(whole, NOTHING.withDeleted(Set.of(id)), NOW);

        assertThat(without.apply(ObjectId.of(Kinds.POLICY.gvk(), new Key("shop", "main")))
                        .effects())
                .singleElement()
                .satisfies(effect -> {
                    assertThat(effect.problem()).contains("edits go nowhere");
                    assertThat(effect.copies()).isEmpty();
                });
        assertThat(moves(without.apply(ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped("shop")))))
                .containsExactly("web DELETE east 6>0", "shop DELETE east 0>0");
        assertThatThrownBy(() -> without.apply(new ObjectId("v1", "Secret", "shop", "absent")))
                .hasMessage("there is no Secret shop/absent to delete");
    }

    @Test
    void deletingWhatAWorkloadNeedsIsAMistake() {
        Proposal deletion = NOTHING.withDeleted(Set.of(new ObjectId("v1", "Secret", "shop", "key")));

        assertThat(new WhatIf(PLANNER).predict(hub, deletion, NOW).mistakes())
                .extracting(Mistake::message)
                .containsExactly("depends on Secret shop/key, which does not exist");
    }

    @Test
    void aMisspeltClusterIsAMistakeAndALostOneIsNot() {
        String both = policy(DIVIDED.formatted("{clusterNames: [east, west]}"));
        Snapshot named = settled(EAST, WEST, WEB, SECRET, both);

        assertThat(predict(named, both.replace("west", "wset")).mistakes())
                .extracting(Mistake::cluster)
                .containsExactly("west");
        assertThat(new WhatIf(PLANNER)
                        .predict(named, NOTHING.withLost(Set.of("west")), NOW)
                        .mistakes())
                .isEmpty();
    }

    @Test
    void aTaintEvictsOrIsBlocked() {
        String tainted = WEST.replaceFirst("}$", ", spec: {taints: [{key: fire, effect: NoExecute}]}}");
        Snapshot pinned = settled(EAST, WEST, WEB, policy("placement: {clusterAffinity: {clusterNames: [west]}}"));

        Difference evicted = predict(hub, tainted);

        assertThat(moves(evicted)).containsExactly("web CHANGE east 3>6", "web DELETE west 3>0", "key DELETE west 0>0");
        assertThat(evicted.effects().get(0).notes()).containsExactly("it is evicted from west");
        assertThat(predict(pinned, tainted).effects()).singleElement().satisfies(effect -> {
            assertThat(effect.problem()).contains("its eviction is blocked", "nowhere else");
            assertThat(effect.copies()).isEmpty();
        });
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a share moves          | replicaScheduling: {}                   | move | to east (+3)
        a duplicate goes       | clusterAffinity: {}                     | go   | its copies in east remain
        a pinned one stays     | clusterAffinity: {clusterNames: [west]} | stay | nowhere else for it to go
        a tolerant one stays   | clusterTolerations: [{operator: Exists}] | stay | it tolerates
        """)
    void aDrainSaysWhatMovesStaysAndGoes(String rule, String placement, String list, String detail) {
        DrainForecast forecast = new WhatIf(PLANNER)
                .drain(settled(EAST, WEST, WEB, policy("placement: {" + placement + "}")), "west", NOW);

        assertThat(Json.tree(forecast).propertyNames()).containsExactly(list);
        assertThat(Json.tree(forecast).at("/" + list + "/0/detail").asString()).contains(detail);
    }

    @Test
    void overwritingAMembersOwnObjectIsATakeover() {
        Snapshot placed = settled(EAST, WEB, policy(""));
        Binding binding = placed.bindings().get(0);
        var refused = new MemberStatus("east", null, false, "Deployment shop/web: " + Work.NAME_TAKEN, null);
        Snapshot taken = placed.withBindings(
                List.of(binding.withStatus(binding.status().withAggregatedStatus(List.of(refused)))));

        Difference difference = predict(taken, WEST, policy("conflictResolution: Overwrite"));

        assertThat(moves(difference)).containsExactly("web TAKE_OVER east 0>6", "web CREATE west 0>6");
        assertThat(difference.effects().get(0).notes())
                .containsExactly("it would take over any object of its name in west");
    }

    @Test
    void aLongValueIsShownWhereItDiffers() {
        String start = "web:" + "x".repeat(500);
        Snapshot placed = settled(EAST, WEB.replace("web:1", start + "old"), policy(""));

        FieldChange change = predict(placed, WEB.replace("web:1", start + "new"))
                .effects()
                .get(0)
                .copies()
                .get(0)
                .fields()
                .get(0);

        assertThat(change.from()).startsWith("...x").endsWith("old\"").hasSizeLessThan(100);
        assertThat(change.to()).endsWith("new\"");
    }
}
