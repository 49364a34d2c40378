package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A MultiClusterService as Karmada leaves it, with east providing and west consuming. */
class ServicesTakeoverTest {
    private static final Key WEB = new Key("default", "web");
    private static final String CONTENT =
            "addressType: IPv4, ports: [{name: '', port: 8080}], endpoints: [{addresses: [10.0.0.1]}]";
    private static final String OF_SERVICE =
            "multiclusterservice.karmada.io/namespace: default, multiclusterservice.karmada.io/name: web";

    @Test
    void itsSlicesAreKeptUpAndKarmadasCollectorsGoWithoutTouchingAMember() {
        var world = new World(1, null, false);
        world.hub.networked = true;
        world.members.values().forEach(member -> member.networked = true);
        var hub = new MemoryServer(world.hub);
        var east = new MemoryServer(world.members.get("east"));
        ObjectStore west = world.members.get("west");
        String own =
                "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: default, name: web-x, labels: {kubernetes.io/service-name: web}}, "
                        + CONTENT + "}";
        String sent =
                "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: default, name: east-web-x, labels: {kubernetes.io/service-name: web, karmada.io/managed: 'true', work.karmada.io/permanent-id: theirs, endpointslice.kubernetes.io/managed-by: endpointslice-dispatch-controller.karmada.io}}, "
                        + CONTENT + "}";
        east.create(Kinds.ENDPOINT_SLICE, yaml(own));
        String uid = Trees.uid(new MemoryServer(west).create(Kinds.ENDPOINT_SLICE, yaml(sent)));
        for (String name : List.of("east", "west")) {
            hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold"));
            hub.create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped(Names.executionNamespace(name))));
        }
        hub.create(
                Kinds.SERVICE,
                yaml(
                        "{metadata: {namespace: default, name: web, labels: {resourcetemplate.karmada.io/claimed-by: MultiClusterService}}, spec: {ports: [{port: 80}]}}"));
        hub.create(
                Kinds.MULTI_CLUSTER_SERVICE,
                yaml(
                        "{metadata: {namespace: default, name: web, finalizers: [karmada.io/multiclusterservice-controller]}, spec: {types: [CrossCluster], providerClusters: [{name: east}], consumerClusters: [{name: west}]}}"));
        hub.create(
                Kinds.WORK,
                yaml(
                        "{metadata: {namespace: karmada-es-east, name: web-x-1, labels: {%s}, finalizers: [karmada.io/execution-controller, karmada.io/mcs-endpointslice-dispatch-controller]}, spec: {suspendDispatching: true, workload: {manifests: [%s]}}}",
                        OF_SERVICE, own));
        hub.create(
                Kinds.WORK,
                yaml(
                        "{metadata: {namespace: karmada-es-west, name: web-x-1, labels: {%s, work.karmada.io/permanent-id: theirs}, annotations: {endpointslice.karmada.io/provision-cluster: east}}, spec: {workload: {manifests: [%s]}}}",
                        OF_SERVICE, sent));
        long eastsVersion = world.members.get("east").log(Kinds.ENDPOINT_SLICE).size();

        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, true)) {
            simulation.settle();
            assertThat(world.hub.find(Kinds.WORK, new Key("karmada-es-east", "web-x-1")))
                    .isNull();
            assertThat(world.members.get("east").log(Kinds.ENDPOINT_SLICE).size())
                    .isEqualTo(eastsVersion);
            assertThat(west.find(Kinds.SERVICE, WEB)).isNotNull();

            east.patch(Kinds.ENDPOINT_SLICE, new Key("default", "web-x"), yaml("endpoints: [{addresses: [10.0.0.2]}]"));
            simulation.settle();
            assertThat(west.all(Kinds.ENDPOINT_SLICE))
                    .map(slice -> Trees.uid(slice) + " "
                            + slice.at("/endpoints/0/addresses/0").asString())
                    .containsExactly(uid + " 10.0.0.2");

            hub.delete(Kinds.MULTI_CLUSTER_SERVICE, WEB, "");
            simulation.settle();
            assertThat(world.hub.all(Kinds.MULTI_CLUSTER_SERVICE)).isEmpty();
            assertThat(west.all(Kinds.ENDPOINT_SLICE)).isEmpty();
            assertThat(west.find(Kinds.SERVICE, WEB)).isNotNull();
        }
    }
}
