package dev.flotilla.detector;

import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.detector.Verdict.Activation;
import dev.flotilla.fate.Needs;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.testing.Samples;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class DetectionTest {
    private final PolicyIndex policies = new PolicyIndex();
    private final Set<Key> overrides = new HashSet<>();
    private final Detection detection = new Detection(Scope.DEFAULT, policies, overrides::contains);
    private final BindingFactory bindings = new BindingFactory(
            new BuiltinInterpreter(), Conversions.OFFLINE, ignored -> List.of(), name -> Optional.empty());
    private Unstructured template = web(2, 10);
    private Binding binding;

    private static Unstructured web(int replicas, int version) {
        ObjectNode tree = Samples.deployment("shop", "web", replicas);
        tree.withObjectProperty("metadata")
                .put("uid", "u1")
                .put("resourceVersion", String.valueOf(version))
                .putObject("labels")
                .put("tier", "front");
        return Unstructured.of(tree);
    }

    /** As {@code shop/a name 5 Always}: key, how it selects, priority, preemption. */
    private void add(String description) {
        List<String> words = List.of(description.strip().split(" +", -1));
        String[] key = ("/" + words.get(0)).split("/", -1);
        String selector = Map.of(
                        "name",
                        "name: web",
                        "label",
                        "labelSelector: {matchLabels: {tier: front}}",
                        "kind",
                        "name: ''",
                        "other",
                        "name: db")
                .get(words.get(1));
        policies.put(read(
                Policy.class,
                """
                metadata: {namespace: '%s', name: %s}
                spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, %s}], priority: %s, preemption: %s}
                """,
                key[key.length - 2],
                key[key.length - 1],
                selector,
                words.size() > 2 ? words.get(2) : "0",
                words.size() > 3 ? words.get(3) : "Never"));
    }

    private void addLazy(int generation, int version, String cluster) {
        policies.put(read(Policy.class, """
                metadata: {namespace: shop, name: lazy, generation: %d, resourceVersion: '%d'}
                spec:
                  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
                  activationPreference: Lazy
                  placement: {clusterAffinity: {clusterNames: [%s]}}
                """, generation, version, cluster));
    }

    private Detection.Result settle() {
        Detection.Result result = detection.decide(template, binding);
        template = result.template();
        binding = bindings.decide(result, binding, Needs.NONE, name -> false).orElse(null);
        return result;
    }

    private String holder() {
        return Claim.on(template.metadata())
                .map(claim -> claim.policy().toString())
                .orElse("none");
    }

    private void scale(int replicas) {
        template = web(replicas, 99).withMetadata(template.metadata());
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a namespaced policy beats any cluster policy | a name 9, shop/b kind -1              |                       | shop/b
            priority beats specificity                   | shop/a name, shop/b kind 1            |                       | shop/b
            a name beats labels                          | shop/a label, shop/b name             |                       | shop/b
            labels beat the kind                         | shop/a kind, shop/b label             |                       | shop/b
            the first name breaks a tie                  | shop/b name, shop/a name              |                       | shop/a
            another namespace's policy never matches     | bank/a name                           |                       | none
            the lowest priority does not wrap around     | shop/a name -2147483648, shop/b kind  |                       | shop/b
            a claim is sticky                            | shop/a kind                           | shop/b name 9         | shop/a
            a higher priority preempts if it asks to     | shop/a kind                           | shop/b name 1 Always  | shop/b
            an equal priority does not                   | shop/a kind 1                         | shop/b name 1 Always  | shop/a
            a namespaced policy preempts a cluster one   | a name 9                              | shop/b name 0 Always  | shop/b
            a cluster policy never preempts a namespaced | shop/a kind                           | b name 9 Always       | shop/a
            an edited policy lets go to the next         | shop/a name, b kind                   | shop/a other          | b
            """)
    void choosesThePolicy(String rule, String first, String later, String expected) {
        Stream.of(first.split(",", -1)).forEach(this::add);
        settle();
        Stream.ofNullable(later).forEach(this::add);
        settle();
        assertThat(holder()).isEqualTo(expected);
        assertThat(Optional.ofNullable(binding).flatMap(found -> Claim.on(found.metadata())))
                .isEqualTo(Claim.on(template.metadata()));
    }

    @Test
    void replicaRequirementsNameTheTemplatesNamespace() {
        ObjectNode tree = template.tree();
        tree.withObject("/spec/template/spec/containers/0/resources/requests").put("cpu", "100m");
        template = Unstructured.of(tree);
        add("shop/a name");
        settle();
        assertThat(binding.spec().replicaRequirements().namespace()).isEqualTo("shop");
    }

    @Test
    void aReleasedBindingIsFrozen() {
        add("shop/a name");
        settle();
        BindingSpec placed = binding.spec();
        policies.remove(new Key("shop", "a"));
        scale(7);
        settle();
        assertThat(holder()).isEqualTo("none");
        assertThat(binding.claimed()).isFalse();
        assertThat(binding.spec()).isEqualTo(placed);
    }

    @Test
    void aStatusWriteChangesNoBinding() {
        add("shop/a name");
        settle();
        Binding settled = binding;
        ObjectNode reported = template.tree();
        reported.withObjectProperty("metadata").put("resourceVersion", "11");
        reported.putObject("status").put("readyReplicas", 2);
        template = Unstructured.of(reported);
        settle();
        assertThat(binding).isEqualTo(settled);
    }

    @Test
    void nothingIsClaimedUntilItsOverridesExist() {
        policies.put(
                read(
                        Policy.class,
                        "{metadata: {namespace: shop, name: a}, spec: {priority: 1, dependentOverrides: [mirror], resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]}}"));
        add("shop/fallback name");
        assertThat(settle().verdict().missingOverrides()).containsExactly("mirror");
        assertThat(holder()).isEqualTo("none");
        overrides.add(new Key("shop", "mirror"));
        settle();
        assertThat(holder()).isEqualTo("shop/a");
    }

    @Test
    void aLazyPolicyPlacesANewerTemplateAndDefersItsOwnEdits() {
        addLazy(1, 5, "east");
        assertThat(settle().activation()).isEqualTo(Activation.NOW);
        addLazy(2, 20, "west");
        settle();
        assertThat(binding.spec().placement().clusterAffinity().clusterNames()).containsExactly("east");
        scale(3);
        settle();
        assertThat(binding.spec().placement().clusterAffinity().clusterNames()).containsExactly("west");
    }

    @Test
    void aLazyPolicyLeavesAnOlderTemplateUntilAUserChangesIt() {
        addLazy(1, 20, "east");
        settle();
        // The claim's own write makes the template the newer of the two.
        scale(2);
        settle();
        assertThat(holder()).isEqualTo("shop/lazy");
        assertThat(binding).isNull();
        scale(3);
        settle();
        assertThat(binding.spec().replicas()).isEqualTo(3);
        assertThat(template.metadata().annotations()).doesNotContainKey(Annotations.DEFERRED_DIGEST);
    }

    @ParameterizedTest
    @CsvSource({
        "v1,ConfigMap,shop,true",
        "v1,ConfigMap,kube-system,false",
        "v1,ConfigMap,karmada-es-east,false",
        "v1,Event,shop,false",
        "work.karmada.io/v1alpha1,Work,shop,false",
        "apps/v1,Deployment,shop,true",
        "apps/v1,DaemonSet,shop,false",
        "apps/v1,ReplicaSet,shop,false",
        "batch/v1,Job,shop,false",
        "v1,Secret,shop,false"
    })
    void skippedApisAndNamespacesAreOutOfScope(String apiVersion, String kind, String namespace, boolean included) {
        var scope = new Scope("apps/v1/DaemonSet,ReplicaSet; batch;v1/Secret", Scope.DEFAULT_SKIPPED_NAMESPACES);
        assertThat(scope.includes(read(
                        Unstructured.class,
                        "{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: x}}",
                        apiVersion,
                        kind,
                        namespace)))
                .isEqualTo(included);
    }
}
