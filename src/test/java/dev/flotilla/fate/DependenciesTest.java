package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.detector.BindingFactory;
import dev.flotilla.detector.Detection;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Source;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.testing.Samples;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class DependenciesTest {
    private static final Interpreter INTERPRETER = new BuiltinInterpreter();
    private static final Unstructured SETTINGS = Unstructured.of(Samples.configMap("shop", "settings", "x"));
    private static final Key WEB = new Key("shop", "web");

    private record Around(List<Binding> workloads, List<Copy> copies, Set<String> own)
            implements Dependencies.Surroundings {
        @Override
        public Collection<Binding> candidates(Unstructured object) {
            return workloads;
        }

        @Override
        public Optional<Binding> binding(Key workload) {
            return workloads.stream()
                    .filter(binding -> binding.key().equals(workload))
                    .findFirst();
        }

        @Override
        public List<Copy> copiesOf(Key workload) {
            return copies;
        }

        @Override
        public Set<String> clustersOf(Unstructured object) {
            return own;
        }

        @Override
        public Set<Key> neighboursOf(Unstructured object) {
            return Set.of(WEB);
        }
    }

    /**
     * The ConfigMap "settings" is in east for the sake of a workload, whose binding now names a ConfigMap and a cluster,
     * and whose copy in east is known to mount one, may be older than the hub knows (?), or is gone.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            it follows its workload                     | true  | settings | west | gone     | west
            it never leaves ahead of it                 | true  | settings | west | settings | east west
            nor of one that is being deleted            | true  |          |      | settings | east
            it goes once that has                       | true  |          |      | gone     |
            a copy held at old content keeps it         | true  | other    | east | settings | east
            so does one whose update has not landed     | true  | other    | east | ?        | east
            and one that an eviction is leaving         | true  | other    | west | settings | east
            it goes once the copy has moved on          | true  | other    | east | other    |
            a lost binding is made again                | false | settings | east | settings | east
            for a held copy too                         | false | other    | east | settings | east
            and while the workload's own is lost        | false |          |      | settings | east
            but not for a workload that does not use it | false | other    | east | other    |
            """)
    void itStaysWhileAnyCopyMayNeedIt(
            String rule, boolean bound, String named, String placed, String running, String expected) {
        List<Binding> workloads = named == null
                ? List.of()
                : List.of(workload("web", "shop", named, "clusters: [{name: " + placed + "}]"));
        List<Copy> copies = running.equals("gone") ? List.of() : List.of(copyMounting(running));
        Binding existing = bound ? attach(null, workload("web", "shop", "settings", "clusters: [{name: east}]")) : null;
        Binding next = attach(existing, new Around(workloads, copies, Set.of("east")));
        assertThat(next == null ? "" : String.join(" ", next.spec().deliveredTo()))
                .isEqualTo(Objects.toString(expected, ""));
    }

    @Test
    void aWorkloadThatHasMovedOnStaysOnRecordUntilTheCopyHasGone() {
        Binding before = attach(null, workload("web", "shop", "settings", "clusters: [{name: east}]"));
        List<Binding> moved = List.of(workload("web", "shop", "other", "clusters: [{name: east}]"));
        Binding leaving = attach(before, new Around(moved, List.of(copyMounting("other")), Set.of("east")));
        assertThat(leaving.spec().requiredBy()).containsExactly(new BindingSpec.Parent("shop", "web", List.of()));
        assertThat(attach(leaving, new Around(moved, List.of(copyMounting("other")), Set.of()))
                        .spec()
                        .requiredBy())
                .isEmpty();
    }

    @Test
    void itGoesWhereAnyParentIsAndTheStrongerSettingsWin() {
        Binding attached = attach(
                null,
                workload("a", "shop", "settings", "clusters: [{name: east}], conflictResolution: Overwrite"),
                workload("b", "shop", "settings", "clusters: [{name: west}], preserveResourcesOnDeletion: true"));
        assertThat(attached.spec().deliveredTo()).containsExactly("east", "west");
        assertThat(attached.spec().conflictResolution()).isEqualTo(ConflictResolution.OVERWRITE);
        assertThat(attached.spec().preserveResourcesOnDeletion()).isTrue();
        assertThat(attached.spec().placement()).isNull();
    }

    @Test
    void itStaysInAClusterUnderGracefulEviction() {
        Binding evicted = workload(
                "a", "shop", "settings", "clusters: [{name: west}], gracefulEvictionTasks: [{fromCluster: east}]");
        assertThat(attach(null, evicted).spec().deliveredTo()).containsExactly("east", "west");
    }

    @Test
    void aReferenceToAnotherNamespaceIsIgnored() {
        assertThat(attach(null, workload("a", "bank", "settings", "clusters: [{name: east}]")))
                .isNull();
    }

    @Test
    void aWorkloadThatIsPlacedNowhereGivesItNoBinding() {
        assertThat(attach(null, workload("a", "shop", "settings", "clusters: []")))
                .isNull();
    }

    /** Each step is who answers for the kind, and the ConfigMaps that the answer names. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a built-in answer replaces the last     | BUILT_IN:a BUILT_IN:b          | b
            so does an edited script's              | LUA:a LUA:b                    | b
            a deleted script's outlives it          | LUA:a BUILT_IN:b               | b a
            through later edits of the template     | WEBHOOK:a BUILT_IN:b BUILT_IN:c | c a
            also where nobody else can answer       | LUA:a none                     | a
            until a script answers again            | LUA:a BUILT_IN:b LUA:c         | c
            """)
    void whatAScriptNamedOutlivesIt(String rule, String steps, String expected) {
        Binding binding = workload("web", "shop", "unused", "clusters: []");
        for (String step : steps.split(" ", -1)) {
            String[] parts = step.split(":", -1);
            Optional<Source> source = parts.length == 1
                    ? Optional.empty()
                    : Optional.of(new Source(Source.Origin.valueOf(parts[0]), "", ""));
            binding = DependencyRecord.record(
                    binding, source, () -> List.of(new ResourceSelector("v1", "ConfigMap", "shop", parts[1], null)));
        }
        assertThat(DependencyRecord.of(binding))
                .extracting(ResourceSelector::name)
                .containsExactly(expected.split(" ", -1));
    }

    private static Binding workload(String name, String referredNamespace, String referred, String spec) {
        return Samples.read(Binding.class, """
                metadata:
                  namespace: shop
                  name: %s
                  annotations: {resourcebinding.karmada.io/dependencies: '[{"apiVersion":"v1","kind":"ConfigMap","namespace":"%s","name":"%s"}]'}
                spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}, propagateDeps: true, %s}
                """, name, referredNamespace, referred, spec);
    }

    private static Copy copyMounting(String config) {
        ObjectNode content =
                Flow.tree("{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web}}");
        content.withArray("/spec/template/spec/volumes")
                .addObject()
                .putObject("configMap")
                .put("name", config);
        return new Copy(
                ObjectId.of(content),
                "east",
                1,
                false,
                false,
                true,
                config.equals("?") ? null : () -> content,
                Seen.NOTHING,
                null,
                null);
    }

    private static Binding attach(Binding existing, Binding... workloads) {
        return attach(existing, new Around(List.of(workloads), List.of(), Set.of()));
    }

    private static Binding attach(Binding existing, Around around) {
        Detection.Result unclaimed =
                new Detection(Scope.DEFAULT, new PolicyIndex(), key -> true).decide(SETTINGS, existing);
        return new BindingFactory(INTERPRETER, Conversions.OFFLINE, ignored -> List.of(), name -> Optional.empty())
                .decide(unclaimed, existing, Dependencies.needs(SETTINGS, existing, around, INTERPRETER), name -> false)
                .orElse(null);
    }
}
