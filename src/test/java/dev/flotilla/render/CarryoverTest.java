package dev.flotilla.render;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Work;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class CarryoverTest {
    private static final String SHAPE = "{metadata: {labels: {resourcetemplate.karmada.io/retain-replicas: 'true'},"
            + " annotations: {resourcetemplate.karmada.io/generation: '%d'}},"
            + " spec: {replicas: %d, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        replicas move in             | 3 | 6 | false | true  | Delete
        replicas move out            | 6 | 3 | false | false | Retain
        the template is scaled up    | 3 | 6 | true  | false | Delete
        the template is scaled down  | 6 | 3 | true  | false | Delete
        to zero                      | 3 | 0 | true  | true  | Delete
        and back                     | 0 | 3 | true  | true  | Delete
        """)
    void aMoveIsToldFromAScaling(
            String rule, int before, int after, boolean edited, boolean resized, String whenScaled) {
        ObjectNode manifest = following(yaml(SHAPE, 1, before), yaml(SHAPE, edited ? 2 : 1, after));

        assertThat(manifest.at("/metadata/annotations").has(Annotations.RESIZED))
                .isEqualTo(resized);
        assertThat(manifest.at("/spec/persistentVolumeClaimRetentionPolicy/whenScaled")
                        .asString())
                .isEqualTo(whenScaled);
        assertThat(following(manifest, yaml(SHAPE, edited ? 2 : 1, after)))
                .as("rendered again")
                .isEqualTo(manifest);
    }

    @Test
    void aPullSecretStaysWithdrawnUntilItIsNamedAgain() {
        ObjectNode withdrawn = following(following(account("a, b"), account("a")), account(""));
        assertThat(withdrawn
                        .at("/metadata/annotations")
                        .path(Annotations.WITHDRAWN_PULL_SECRETS)
                        .asString())
                .isEqualTo("a,b");
        assertThat(following(withdrawn, account("b"))
                        .at("/metadata/annotations")
                        .path(Annotations.WITHDRAWN_PULL_SECRETS)
                        .asString())
                .isEqualTo("a");
    }

    private static ObjectNode account(String names) {
        return yaml(
                "{apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [%s]}",
                names.replaceAll("\\w", "{name: $0}"));
    }

    private static ObjectNode following(ObjectNode before, ObjectNode manifest) {
        Carryover.apply(
                manifest,
                Samples.read(Work.class, "{metadata: {generation: 1}, spec: {workload: {manifests: [%s]}}}", before));
        return manifest;
    }
}
