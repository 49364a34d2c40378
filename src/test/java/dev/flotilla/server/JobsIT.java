package dev.flotilla.server;

import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A Job's work moves between real Job controllers, under the real rules of what may change. */
class JobsIT {
    private static final String DIVIDED =
            "{clusterAffinity: {clusterNames: %s}, replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}";

    private final Scene scene = new Scene();

    @Test
    void whatAMemberCannotRunBecomesASecondRunInOneThatHasFinished() {
        scene.fleet.startControlPlane();
        // Its pods never start in member1.
        scene.hub.create(Kinds.OVERRIDE, yaml("""
                metadata: {namespace: %s, name: stuck}
                spec:
                  resourceSelectors: [{apiVersion: batch/v1, kind: Job}]
                  overrideRules:
                  - targetCluster: {clusterNames: [member1]}
                    overriders: {imageOverrider: [{component: Tag, operator: replace, value: broken}]}
                """, scene.namespace));
        scene.place(Kinds.JOB, DIVIDED.formatted("[member1, member2]"), "");
        scene.hub.create(Kinds.JOB, yaml("""
                metadata: {namespace: %s, name: task}
                spec:
                  parallelism: 2
                  completions: 4
                  template: {spec: {restartPolicy: Never, containers: [{name: task, image: "busybox:1.36"}]}}
                """, scene.namespace));
        soon().until(() -> job().at("/metadata/annotations").has(Annotations.JOB_RUNS));
        String firstRun = scene.uids(Kinds.JOB).get("member2/task");

        scene.hub.patch(Kinds.POLICY, scene.key("jobs"), yaml("spec: {placement: %s}", DIVIDED.formatted("[member2]")));
        soon().until(() ->
                scene.works().stream().anyMatch(work -> work.cluster().equals("member1") && work.share() == 0));
        assertThat(job().at("/status/conditions")).isEmpty();
        scene.works().stream()
                .filter(work -> work.cluster().equals("member1"))
                .forEach(work -> scene.hub.delete(Kinds.WORK, work.key(), ""));

        soon().until(() -> job().path("status").has("completionTime"));
        assertThat(job().at("/status/succeeded").asInt()).isEqualTo(4);
        // The second run does not wait for the overruled copy to go, and may finish first.
        soon().untilAsserted(() ->
                assertThat(scene.copies(Kinds.JOB, "/status/succeeded")).isEqualTo(Map.of("member2/task", "2")));
        assertThat(scene.uids(Kinds.JOB)).doesNotContainValue(firstRun);
    }

    private ObjectNode job() {
        return scene.hub.get(Kinds.JOB, scene.key("task")).orElseThrow();
    }
}
