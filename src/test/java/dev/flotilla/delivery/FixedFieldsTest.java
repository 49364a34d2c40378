package dev.flotilla.delivery;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class FixedFieldsTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a claim keeps its class and volume     | v1 PersistentVolumeClaim | {} | {} | {storageClassName: a, volumeName: b} | {storageClassName: a, volumeName: b}
        and a class that admission rewrote     | v1 PersistentVolumeClaim | {storageClassName: a} | {storageClassName: a} | {storageClassName: b} | {storageClassName: b}
        but an edit is sent, to be refused     | v1 PersistentVolumeClaim | {storageClassName: a} | {storageClassName: c} | {storageClassName: b} | {storageClassName: c}
        a volume stays bound                   | v1 PersistentVolume | {} | {} | {claimRef: {name: a}} | {claimRef: {name: a}}
        a Service keeps its address            | v1 Service | {type: NodePort} | {type: NodePort} | {type: NodePort, clusterIP: a} | {type: NodePort, clusterIP: a}
        unless its type changes                | v1 Service | {type: NodePort} | {type: ExternalName} | {type: NodePort, clusterIP: a} | {type: ExternalName}
        claim templates stay as admitted       | apps/v1 StatefulSet | {replicas: 1, volumeClaimTemplates: [a]} | {replicas: 2, volumeClaimTemplates: [a]} | {replicas: 1, volumeClaimTemplates: [b]} | {replicas: 2, volumeClaimTemplates: [b]}
        so do a Job's pods                     | batch/v1 Job | {template: {a: b}} | {template: {a: b}} | {template: {a: b, c: d}} | {template: {a: b, c: d}}
        a Pod takes a new image and no more    | v1 Pod | {containers: [{name: a, image: old}]} | {containers: [{name: a, image: new}]} | {containers: [{name: b}, {name: a, image: old, command: [c]}]} | {containers: [{name: b}, {name: a, image: new, command: [c]}]}
        its tolerations add up                 | v1 Pod | {} | {tolerations: [{key: a}]} | {tolerations: [{key: b}]} | {tolerations: [{key: b}, {key: a}]}
        a gate that was lifted is not put back | v1 Pod | {schedulingGates: [{name: a}]} | {schedulingGates: [{name: a}]} | {} | {}
        """)
    void whatCannotChangeIsLeftAsTheMemberHasIt(
            String rule, String kind, String created, String manifest, String held, String written) {
        ObjectNode observed = object(kind, created).set("spec", yaml(held));
        ObjectNode desired = object(kind, manifest);

        FixedFields.keepMembers(desired, observed);

        assertThat(desired.path("spec")).isEqualTo(yaml(written));
    }

    private static ObjectNode object(String kind, String spec) {
        String[] parts = kind.split(" ", -1);
        ObjectNode object = yaml("{apiVersion: %s, kind: %s, spec: %s}", parts[0], parts[1], spec);
        FixedFields.record(object);
        return object;
    }
}
