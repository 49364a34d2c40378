package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.delivery.MemberAgent;
import dev.flotilla.delivery.MemberAgents;
import dev.flotilla.detector.Detector;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.WorkerThreads;
import dev.flotilla.member.Access;
import dev.flotilla.member.Connector;
import dev.flotilla.scheduler.Scheduler;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import tools.jackson.databind.node.ObjectNode;

class ContextIT {
    private final Scene scene = new Scene();

    @ParameterizedTest
    @ValueSource(classes = {Detector.class, Scheduler.class, ConfigManager.class})
    void theContextHoldsOneOf(Class<? extends Controller> type) {
        ApplicationContext context = scene.fleet.startControlPlane().context();

        assertThat(BeanFactoryUtils.beansOfTypeIncludingAncestors(context, Controller.class)
                        .values())
                .filteredOn(type::isInstance)
                .containsExactly(context.getBean(type));
    }

    @Test
    void oneMembersAgentDeliversWithNoOtherController() {
        scene.fleet.startControlPlane();
        ApiServer member = scene.fleet.member("member2");
        soon().until(() ->
                member.get(Kinds.NAMESPACE, Key.clusterScoped(scene.namespace)).isPresent());
        scene.fleet.stopControlPlane();
        List<Key> works = Stream.of("member1", "member2").map(this::createWork).toList();

        try (var transport = new Transport();
                var context = deliveryAlone(transport)) {
            ControlPlane plane = context.getBean(ControlPlane.class);
            plane.start();
            var mode = new MemberAgent.Mode(
                    cluster -> Access.of(
                            cluster, key -> scene.hub.get(Kinds.SECRET, key).map(Unstructured::of)),
                    (work, manifest, cluster) -> Optional.empty());
            context.getBean(MemberAgents.class).runOnly(Set.of("member2"), mode);

            soon().until(() -> {
                plane.lead(true);
                context.getBean(Dispatcher.class).tick();
                return scene.works().stream().anyMatch(Work::upToDate);
            });
            assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member2/by-hand");
            assertThat(context.getBeanNamesForType(Detector.class)).isEmpty();
        } finally {
            works.forEach(work -> scene.hub.delete(Kinds.WORK, work, ""));
        }
    }

    private Key createWork(String cluster) {
        ObjectNode work =
                yaml("metadata: {namespace: %s, name: %s}", Names.executionNamespace(cluster), scene.namespace);
        work.withArray("/spec/workload/manifests").add(Samples.configMap(scene.namespace, "by-hand", "one"));
        return ObjectId.of(scene.hub.create(Kinds.WORK, work)).key();
    }

    private AnnotationConfigApplicationContext deliveryAlone(Transport transport) {
        var context = new AnnotationConfigApplicationContext();
        context.registerBean(ApiServer.class, () -> transport.connect(scene.fleet.kubeconfig(TestFleet.HUB)));
        context.registerBean(Connector.class, () -> (cluster, access) -> transport.connect(access.toConfig()));
        context.registerBean(InstantSource.class, InstantSource::system);
        context.registerBean(
                FlotillaProperties.class, () -> new Binder().bindOrCreate("flotilla", FlotillaProperties.class));
        context.register(DeliveryConfiguration.class, WorkerThreads.class, SimpleMeterRegistry.class);
        context.refresh();
        return context;
    }
}
