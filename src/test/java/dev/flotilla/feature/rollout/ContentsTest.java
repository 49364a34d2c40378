package dev.flotilla.feature.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ContentsTest {
    private final TemplateRevision.Content first = contentOf(web("{}"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the pod template           | {spec: {template: {spec: {hostname: a}}}}                                        | true
        a user's label             | {metadata: {labels: {tier: gold}}}                                               | true
        not the replica count      | {spec: {replicas: 9}}                                                            | false
        nor kubectl's record of it | {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: a}}} | false
        nor a claim                | {metadata: {labels: {propagationpolicy.karmada.io/permanent-id: a}}}             | false
        nor status                 | {status: {replicas: 1}}                                                          | false
        """)
    void aRevisionIsMadeBy(String rule, String edit, boolean isNew) {
        assertThat(!Contents.digestOf(contentOf(web(edit))).equals(Contents.digestOf(first)))
                .isEqualTo(isNew);
    }

    @Test
    void anOlderRevisionHasTheLiveCountAndMarksAndAnOlderGeneration() {
        Unstructured live = web(
                "{metadata: {generation: 7, labels: {tier: gold, resourcetemplate.karmada.io/retain-replicas: 'true'}}, spec: {replicas: 9, paused: true}}");

        Unstructured rendered = Contents.rendering(first, 1, live).template();

        assertThat(rendered.tree().path("spec"))
                .isEqualTo(web("{spec: {replicas: 9}}").tree().path("spec"));
        assertThat(rendered.metadata().labels()).containsOnlyKeys(Labels.RETAIN_REPLICAS);
        assertThat(rendered.metadata().generation()).isEqualTo(6);
    }

    private static TemplateRevision.Content contentOf(Unstructured template) {
        return Contents.of(List.of(template), List.of(), new BuiltinInterpreter());
    }

    private static Unstructured web(String edit) {
        ObjectNode edited = Json.MAPPER
                .readerForUpdating(Samples.deployment("shop", "web", 3))
                .readValue(Samples.yaml(edit));
        return Unstructured.of(edited);
    }
}
