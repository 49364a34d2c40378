package dev.flotilla.detector;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiVersionsTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        one version needs no list                | a.io        | v1      | v1 | v1    |
        the policy's version goes first          | a.io        | v2 v1   | v1 | v2    | v1 v2
        one that is not served does not          | a.io        | v2 v1   | v0 | v2    | v2 v1
        a dependency keeps the one that it had   | a.io        | v2 v1   |    | v1    | v1 v2
        an autoscaler goes in its fuller version | autoscaling | v2 v1   | v1 | v2    | v2 v1
        """)
    void ordersTheVersions(String rule, String group, String served, String named, String earlier, String expected) {
        List<String> versions = Stream.of(served.split(" ", -1))
                .map(version -> group + "/" + version)
                .toList();
        Unstructured template =
                Unstructured.of(yaml("{apiVersion: %s, kind: Thing, metadata: {name: x}}", versions.get(0)));
        Binding binding = Samples.read(
                Binding.class,
                "{metadata: {name: x}, spec: {resource: {apiVersion: %s/%s, kind: Thing, name: x}}}",
                group,
                earlier);
        Policy policy = named == null
                ? null
                : Samples.read(
                        Policy.class,
                        "{metadata: {name: p}, spec: {resourceSelectors: [{apiVersion: %s/%s, kind: Thing}]}}",
                        group,
                        named);

        String listed = ApiVersions.record(binding, template, policy, versions)
                .metadata()
                .annotation(Annotations.API_VERSIONS);

        assertThat(listed.replace(group + "/", "").replace(',', ' ')).isEqualTo(Objects.toString(expected, ""));
    }
}
