package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.testing.Samples;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class NamespaceContentTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a member's own object        | ConfigMap             | name: theirs           |  | true
        a disk that a workload left  | PersistentVolumeClaim | name: data-0           |  | true
        one that is being deleted    | ConfigMap             | name: x, deletionTimestamp: now | | false
        the default account          | ServiceAccount        | name: default          |  | false
        another account              | ServiceAccount        | name: runner           |  | true
        the cluster's certificate    | ConfigMap             | name: kube-root-ca.crt |  | false
        a token for it               | Secret                | name: x                | type: kubernetes.io/service-account-token | true
        Endpoints written by hand    | Endpoints             | name: x                |  | true
        those of a Service           | Endpoints             | name: x, labels: {endpoints.kubernetes.io/managed-by: endpoint-controller} | | false
        a pod follows its owner      | Pod                   | name: x, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet}] | | false
        unless that lives elsewhere  | Pod                   | name: x, ownerReferences: [{apiVersion: v1, kind: Node}] | | true
        """)
    void staysByItself(String what, String kind, String metadata, String more, boolean stays) {
        ObjectNode object = Samples.yaml(
                "{apiVersion: v1, kind: %s, metadata: {%s}, %s}", kind, metadata, Objects.toString(more, ""));

        assertThat(NamespaceContent.staysByItself(object, Set.of("ReplicaSet.apps")))
                .isEqualTo(stays);
    }
}
