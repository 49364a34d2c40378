package dev.flotilla.detector;

import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DependenciesTest {
    private static final Unstructured SETTINGS = Unstructured.of(Samples.configMap("shop", "settings", "x"));

    private static Binding parent(String name, String referredNamespace, String spec) {
        return read(Binding.class, """
                metadata:
                  namespace: shop
                  name: %s
                  annotations: {resourcebinding.karmada.io/dependencies: '[{"apiVersion":"v1","kind":"ConfigMap","namespace":"%s","name":"settings"}]'}
                spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}, propagateDeps: true, %s}
                """, name, referredNamespace, spec);
    }

    private static Binding attach(Binding existing, Set<String> parentStillIn, Binding... parents) {
        Dependencies.Needs needs = Dependencies.needs(
                SETTINGS, List.of(parents), existing, key -> parentStillIn, key -> parents.length > 0);
        Detection.Result unclaimed =
                new Detection(Scope.DEFAULT, new PolicyIndex(), key -> true).decide(SETTINGS, existing);
        return new BindingFactory(new BuiltinInterpreter(), name -> Optional.empty())
                .decide(unclaimed, existing, needs, name -> false)
                .orElse(null);
    }

    @Test
    void itGoesWhereAnyParentIsAndTheStrongerSettingsWin() {
        Binding attached = attach(
                null,
                Set.of(),
                parent("a", "shop", "clusters: [{name: east}], conflictResolution: Overwrite"),
                parent("b", "shop", "clusters: [{name: west}], preserveResourcesOnDeletion: true"));
        assertThat(attached.spec().deliveredTo()).containsExactly("east", "west");
        assertThat(attached.spec().conflictResolution()).isEqualTo(ConflictResolution.OVERWRITE);
        assertThat(attached.spec().preserveResourcesOnDeletion()).isTrue();
        assertThat(attached.spec().placement()).isNull();
    }

    @Test
    void itStaysInAClusterUnderGracefulEviction() {
        assertThat(attach(
                                null,
                                Set.of(),
                                parent(
                                        "a",
                                        "shop",
                                        "clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: east}]"))
                        .spec()
                        .deliveredTo())
                .containsExactly("east", "west");
    }

    @Test
    void itNeverLeavesAheadOfItsParent() {
        Binding before = attach(null, Set.of(), parent("a", "shop", "clusters: [{name: east}]"));
        Binding moved = parent("a", "shop", "clusters: [{name: west}]");
        assertThat(attach(before, Set.of("east"), moved).spec().deliveredTo()).containsExactly("east", "west");
        assertThat(attach(before, Set.of("west"), moved).spec().deliveredTo()).containsExactly("west");
        assertThat(attach(before, Set.of("east")).spec().deliveredTo()).containsExactly("east");
        assertThat(attach(before, Set.of()).spec().requiredBy()).isEmpty();
    }

    @Test
    void aReferenceToAnotherNamespaceIsIgnored() {
        assertThat(attach(null, Set.of(), parent("a", "bank", "clusters: [{name: east}]")))
                .isNull();
    }
}
