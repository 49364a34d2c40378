package dev.flotilla.render;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class WorkSizeTest {
    private final OverrideIndex overrides = new OverrideIndex(List::of);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a record that fits is whole           | 0       | x | 250000 | true
            one beyond 256 KiB names the policy   | 0       | x | 800000 | false
            it is bytes that count                | 0       | é | 150000 | false
            it gives way to a Work that just fits | 1300000 | x | 200000 | false
            """)
    void theRecordOfOverridesNeverCostsTheWork(
            String rule, int templateBytes, String letter, int letters, boolean whole) {
        String value = letter.repeat(letters);
        override("big", "plaintext: [{path: /data/more, operator: add, value: " + value + "}]");
        Work work = render(Samples.configMap("shop", "web", "x".repeat(templateBytes)));

        assertThat(work.manifests().get(0).tree().at("/data/more").asString()).isEqualTo(value);
        String record = work.metadata().annotation(Annotations.APPLIED_OVERRIDES);
        if (whole) {
            assertThat(record).contains(value);
        } else {
            assertThat(record).isEqualTo("[{\"policyName\":\"big\",\"overriders\":{}}]");
        }
    }

    @Test
    void theNamesOfVeryManyPoliciesAreCutShort() {
        IntStream.range(1000, 2000).forEach(number -> override(number + "n".repeat(249), ""));
        Work work = render(Samples.configMap("shop", "web", "x"));
        assertThat(Json.bytes(work.metadata().annotations()).length).isBetween(200_000, WorkSize.ANNOTATION_BYTES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            imageOverrider: [{component: Registry, operator: replace, value: LONG}]
            argsOverrider: [{containerName: app, operator: add, value: [LONG]}]
            """)
    void anOverrideCannotBeMultipliedByContainers(String overriders) {
        ObjectNode web = Samples.deployment("shop", "web", 1);
        IntStream.range(0, 10_000)
                .forEach(ignored -> web.withArray("/spec/template/spec/containers")
                        .addObject()
                        .put("name", "app")
                        .put("image", "web:1"));
        override("big", overriders.replace("LONG", "x".repeat(500_000)));
        assertThatThrownBy(() -> render(web)).hasMessageContainingAll("shop/big", "limit of 3 MiB");
    }

    @Test
    void norByTheAliasesOfEmbeddedDocuments() {
        ObjectNode settings = Samples.configMap("shop", "web", "");
        String document = "a: [&a " + "x".repeat(2000) + ", *a".repeat(1000) + "]";
        IntStream.range(0, 100).forEach(key -> settings.withObject("/data").put("k" + key, document));
        override(
                "big",
                IntStream.range(0, 100)
                        .mapToObj(key ->
                                "{fieldPath: /data/k" + key + ", yaml: [{subPath: /b, operator: add, value: 1}]}")
                        .collect(Collectors.joining(", ", "fieldOverrider: [", "]")));
        assertThatThrownBy(() -> render(settings)).hasMessageContainingAll("fieldOverrider[2]", "limit of 3 MiB");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the API server says so itself       | 413 | 1600000 | 3 MiB
            etcd's refusal is an internal error | 500 | 1600000 | 1.5 MiB
            which a small Work gets for others  | 500 | 1000000 |
            as a large one gets other refusals  | 403 | 1600000 |
            """)
    void aRefusalIsPutDownToSizeOnlyWithCause(String rule, int code, int bytes, String limit) {
        Work work = render(Samples.configMap("shop", "web", "x".repeat(bytes)));
        String named =
                WorkSize.limitPassed(work, new ApiException(code, "", "")).orElse("no limit");
        assertThat(named).contains(limit == null ? "no limit" : limit);
    }

    private void override(String name, String overriders) {
        overrides.put(Samples.read(
                OverridePolicy.class,
                "{metadata: {namespace: shop, name: %s}, spec: {overrideRules: [{overriders: {%s}}]}}",
                name,
                overriders));
    }

    private Work render(ObjectNode template) {
        Binding binding = Samples.read(Binding.class, "{metadata: {namespace: shop, name: web}, spec: {resource: {}}}");
        Cluster east = Samples.read(Cluster.class, "{metadata: {name: east}, spec: {}}");
        return new WorkRenderer(new BuiltinInterpreter(), Conversions.OFFLINE)
                .render(
                        binding,
                        overrides.revisionOf(Unstructured.of(template)),
                        new WorkRenderer.Target(east, "work", null))
                .work();
    }
}
