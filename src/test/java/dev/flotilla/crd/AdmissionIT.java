package dev.flotilla.crd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class AdmissionIT {
    private static final String ADMISSION = "admissionregistration.k8s.io/v1";
    private static final Map<String, ResourceType> TYPES = Map.of(
            "CustomResourceDefinition",
            Kinds.CRD,
            "ValidatingAdmissionPolicy",
            ResourceType.clusterScoped(ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies"),
            "ValidatingAdmissionPolicyBinding",
            ResourceType.clusterScoped(
                    ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"));
    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");

    private static ApiServer hub;

    @BeforeAll
    static void install() {
        hub = TestFleet.shared().hub();
        Stream.concat(Definitions.customResources().stream(), Definitions.admissionPolicies().stream())
                .forEach(definition -> {
                    ResourceType type = TYPES.get(Gvk.of(definition).kind());
                    if (hub.get(type, ObjectId.of(definition).key()).isEmpty()) {
                        hub.create(type, definition);
                    }
                });
        // The hub loads policies in the background, and the last row that one refuses is under the last of them.
        AdmissionCase last = cases().filter(row -> !row.says().equals(row.refused()))
                .reduce((a, b) -> b)
                .orElseThrow();
        await().atMost(Duration.ofSeconds(60)).ignoreExceptions().untilAsserted(() -> {
            Shells.ALL.forEach(shell -> hub.list(shell.type(), ""));
            assertThatThrownBy(() -> tryCreate(last.type(), last.object())).hasMessageContaining(last.says());
        });
    }

    static Stream<AdmissionCase> cases() {
        return AdmissionCase.all().stream();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void namesTheFieldAtFault(AdmissionCase row) {
        if (row.refused().isEmpty() || row.only().equals("validation")) {
            assertThat(tryCreate(row.type(), row.object()).at("/metadata/uid").asString())
                    .isNotEmpty();
        } else {
            assertThatThrownBy(() -> tryCreate(row.type(), row.object()), "%s", row)
                    .isInstanceOfSatisfying(
                            ApiException.class,
                            refusal -> assertThat(refusal.code()).isEqualTo(422))
                    .hasMessageContaining(row.says());
        }
    }

    @Test
    void acceptsThousandsOfClusters() {
        ObjectNode policy = policy("large");
        ObjectNode placement = policy.withObject("/spec/placement");
        for (int index = 0; index < 1000; index++) {
            ObjectNode clusters = Json.object();
            clusters.putArray("clusterNames").add("a" + index).add("b" + index);
            placement.withArray("/clusterAffinities").add(clusters.deepCopy().put("affinityName", "group" + index));
            placement
                    .withArray("/replicaScheduling/weightPreference/staticWeightList")
                    .addObject()
                    .put("weight", 1)
                    .set("targetCluster", clusters);
        }
        assertThat(tryCreate(Kinds.POLICY, policy).at("/spec/placement/clusterAffinities"))
                .hasSize(1000);
    }

    @Test
    void aPolicyGainsItsIdButKeepsItAndItsScheduler() {
        Key key = ObjectId.of(hub.create(Kinds.POLICY, policy("fixed-parts"))).key();
        try {
            // A control plane on this hub may have been quicker.
            await().ignoreExceptions().until(() -> {
                String given = label(hub.get(Kinds.POLICY, key).orElseThrow());
                return !label(hub.patch(Kinds.POLICY, key, labelled(Labels.POLICY_ID, given.isEmpty() ? "a" : given)))
                        .isEmpty();
            });
            for (String other : Arrays.asList("b", null)) {
                assertThatThrownBy(() -> hub.patch(Kinds.POLICY, key, labelled(Labels.POLICY_ID, other)))
                        .hasMessageContaining(Labels.POLICY_ID + "]: cannot be changed or removed");
            }
            assertThatThrownBy(() ->
                            hub.patch(Kinds.POLICY, key, Json.parse("{\"spec\": {\"schedulerName\": \"other\"}}")))
                    .hasMessageContainingAll("spec.schedulerName", "cannot be changed");
        } finally {
            hub.delete(Kinds.POLICY, key, "");
        }
    }

    @Test
    void aLabelProtectsFromDeletion() {
        Key key = new Key("default", "protected");
        ObjectNode object = labelled(Labels.DELETION_PROTECTED, "Always");
        object.withObjectProperty("metadata").put("namespace", key.namespace()).put("name", key.name());
        hub.create(CONFIG_MAP, object);
        assertThatThrownBy(() -> hub.delete(CONFIG_MAP, key, ""))
                .hasMessageContainingAll("This resource is protected", Labels.DELETION_PROTECTED);

        hub.patch(CONFIG_MAP, key, labelled(Labels.DELETION_PROTECTED, ""));
        hub.delete(CONFIG_MAP, key, "");
        assertThat(hub.get(CONFIG_MAP, key)).isEmpty();
    }

    @Test
    void aBindingComesBackAsItWasWritten() {
        Binding binding = Json.read(Json.parse("""
                {"metadata": {"namespace": "default", "name": "round-trip"},
                 "spec": {"resource": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
                          "clusters": [{"name": "east"}], "components": [{"name": "idle"}], "schedulePriority": {},
                          "replicaRequirements": {"resourceRequest": {"cpu": "1", "memory": "1Gi"},
                                                  "nodeClaim": {"tolerations": [{"key": "a", "operator": "Gt"}]}},
                          "placement": {"replicaScheduling": {}, "spreadConstraints": [{}]},
                          "failover": {"application": {"statePreservation": {"rules": []}}, "cluster": {}}}}
                """), Binding.class);
        assertThat(Json.read(tryCreate(Kinds.BINDING, Json.tree(binding)), Binding.class)
                        .spec())
                .isEqualTo(binding.spec());
    }

    private static ObjectNode tryCreate(ResourceType type, ObjectNode object) {
        ObjectNode typed = object.deepCopy().setAll(Json.tree(type.gvk()));
        return hub.send(
                Request.of(Request.Verb.POST, type, new Key(ObjectId.of(object).namespace(), ""), typed)
                        .with("dryRun", "All")
                        .with("fieldValidation", "Strict"));
    }

    private static ObjectNode policy(String name) {
        ObjectNode policy = Json.object();
        policy.putObject("metadata").put("namespace", "default").put("name", name);
        policy.withArray("/spec/resourceSelectors")
                .addObject()
                .put("apiVersion", "v1")
                .put("kind", "Pod")
                .put("name", "none");
        return policy;
    }

    private static ObjectNode labelled(String key, String value) {
        ObjectNode object = Json.object();
        object.withObject("/metadata/labels").put(key, value);
        return object;
    }

    private static String label(ObjectNode policy) {
        return policy.path("metadata").path("labels").path(Labels.POLICY_ID).asString("");
    }
}
