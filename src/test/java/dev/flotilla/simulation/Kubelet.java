package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Plays a member's controllers and scheduler for one Deployment, a write at a time. Each node holds one pod. */
record Kubelet(ObjectStore member, ObjectNode deployment, boolean jammed) {
    static final int REQUEST_CORES = 2;

    /** A Deployment whose pods are played. Its nodes have half as much again, which their totals would count. */
    static ObjectNode deployment(Key key, int replicas) {
        ObjectNode deployment = Manifests.template(Kinds.DEPLOYMENT, key, "red", 1, replicas, "");
        deployment.withObject("/spec/selector/matchLabels").put("app", key.name());
        deployment
                .withObject("/spec/template/spec/containers/0/resources/requests")
                .put("cpu", String.valueOf(REQUEST_CORES));
        return deployment;
    }

    static void addNodes(ObjectStore member, int count) {
        var server = new MemoryServer(member);
        for (int number = 0; number < count; number++) {
            ObjectNode node = server.create(
                    Kinds.NODE,
                    Manifests.named(
                            Key.clusterScoped("small-" + member.all(Kinds.NODE).size())));
            server.replaceStatus(
                    Kinds.NODE,
                    node.set(
                            "status",
                            yaml(
                                    "{allocatable: {cpu: '3', pods: '100'}, conditions: [{type: Ready, status: 'True'}]}")));
        }
    }

    static boolean plays(ObjectNode deployment) {
        return deployment.path("spec").has("selector");
    }

    Optional<Runnable> next() {
        var server = new MemoryServer(member);
        Key key = Trees.key(deployment);
        var setKey = new Key(key.namespace(), key.name() + "-1");
        ObjectNode set = member.find(Manifests.REPLICA_SET, setKey);
        if (set == null) {
            return Optional.of(() -> server.create(Manifests.REPLICA_SET, ownedBy(deployment, setKey)));
        }
        List<ObjectNode> pods = member.all(Kinds.POD).stream()
                .filter(pod -> Trees.label(pod, "app").equals(key.name()))
                .sorted(Comparator.comparing(Kubelet::isBound))
                .toList();
        int replicas = deployment.at("/spec/replicas").asInt();
        if (pods.size() > replicas) {
            return Optional.of(() -> server.delete(Kinds.POD, Trees.key(pods.get(0)), ""));
        }
        if (pods.size() < replicas) {
            ObjectNode pod = ownedBy(set, new Key(key.namespace(), setKey.name() + "-" + member.version()))
                    .set("spec", deployment.at("/spec/template/spec"));
            pod.withObject("/metadata/labels").put("app", key.name());
            return Optional.of(() -> server.create(Kinds.POD, pod));
        }
        Optional<Runnable> scheduling = pods.stream()
                .filter(pod -> !isBound(pod))
                .flatMap(pod -> schedule(server, pod).stream())
                .findFirst();
        int ready = (int) pods.stream().filter(Kubelet::isBound).count();
        boolean told = deployment.at("/status/observedGeneration").equals(deployment.at("/metadata/generation"))
                && deployment.at("/status/readyReplicas").asInt(-1) == ready;
        return scheduling.or(
                () -> told ? Optional.empty() : Optional.of(() -> Manifests.report(server, deployment, ready)));
    }

    static boolean isBound(ObjectNode pod) {
        return pod.path("spec").has("nodeName");
    }

    private Optional<Runnable> schedule(MemoryServer server, ObjectNode pod) {
        Set<String> taken = member.all(Kinds.POD).stream()
                .map(each -> each.at("/spec/nodeName").asString(""))
                .collect(Collectors.toSet());
        Optional<String> node = member.all(Kinds.NODE).stream()
                .map(Trees::name)
                .filter(name -> !jammed && name.startsWith("small") && !taken.contains(name))
                .findFirst();
        String since = pod.at("/metadata/creationTimestamp").asString();
        if (node.isPresent()) {
            return Optional.of(() -> server.replaceStatus(
                    Kinds.POD,
                    server.patch(Kinds.POD, Trees.key(pod), yaml("spec: {nodeName: %s}", node.get()))
                            .set(
                                    "status",
                                    yaml(
                                            "{phase: Running, startTime: '%1$s', conditions: [{type: Ready, status: 'True', lastTransitionTime: '%1$s'}]}",
                                            since))));
        }
        return pod.has("status")
                ? Optional.empty()
                : Optional.of(() -> server.replaceStatus(
                        Kinds.POD,
                        pod.deepCopy()
                                .set(
                                        "status",
                                        yaml(
                                                "{phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, lastTransitionTime: '%s'}]}",
                                                since))));
    }

    private static ObjectNode ownedBy(ObjectNode owner, Key key) {
        ObjectNode object = Manifests.named(key);
        object.withArray("/metadata/ownerReferences")
                .addObject()
                .put("apiVersion", "apps/v1")
                .put("kind", owner.path("kind").asString())
                .put("name", Trees.name(owner))
                .put("uid", Trees.uid(owner))
                .put("controller", true);
        return object;
    }
}
