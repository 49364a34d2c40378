package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The customization files in the jar's {@code interpreters} folder, each read when first asked for. */
public final class ShippedCustomizations {
    private static final String KRUISE = "apps.kruise.io/v1alpha1 apps.kruise.io/v1beta1";
    private static final String FLUX_HELM = "helm.toolkit.fluxcd.io/";

    /** Kinds that are alike share a file, whose own target is one of them. */
    static final Map<Gvk, String> FILES = Stream.of(
                    serve("argo-rollout", "argoproj.io/v1alpha1", "Rollout"),
                    serve("argo-workflow", "argoproj.io/v1alpha1", "Workflow"),
                    serve("flink-deployment", "flink.apache.org/v1beta1", "FlinkDeployment"),
                    serve("flux", FLUX_HELM + "v2 " + FLUX_HELM + "v2beta2 " + FLUX_HELM + "v2beta1", "HelmRelease"),
                    serve("flux", "kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
                    serve(
                            "flux",
                            "source.toolkit.fluxcd.io/v1 source.toolkit.fluxcd.io/v1beta2",
                            "Bucket GitRepository HelmChart HelmRepository OCIRepository"),
                    serve("kruise-advancedcronjob", KRUISE, "AdvancedCronJob"),
                    serve("kruise-broadcastjob", KRUISE, "BroadcastJob"),
                    serve("kruise-daemonset", KRUISE, "DaemonSet"),
                    serve("kruise-replicated", KRUISE, "CloneSet StatefulSet UnitedDeployment"),
                    serve("kruise-sidecarset", KRUISE, "SidecarSet"),
                    serve("kubeflow-notebook", "kubeflow.org/v1", "Notebook"),
                    serve("kubeflow-training", "kubeflow.org/v1", "PyTorchJob TFJob"),
                    serve("kubeflow-training", "kubeflow.org/v2beta1", "MPIJob"),
                    serve("kyverno", "kyverno.io/v1 kyverno.io/v2beta1", "ClusterPolicy Policy"),
                    serve("ray-cluster", "ray.io/v1", "RayCluster"),
                    serve("ray-job", "ray.io/v1", "RayJob"),
                    serve("ray-service", "ray.io/v1", "RayService"),
                    serve("spark-application", "sparkoperator.k8s.io/v1beta2", "SparkApplication"),
                    serve("volcano-job", "batch.volcano.sh/v1alpha1", "Job"))
            .flatMap(Function.identity())
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final Map<String, Customization> LOADED = new ConcurrentHashMap<>();

    private ShippedCustomizations() {}

    public static Optional<Customization> forKind(Gvk kind) {
        return Optional.ofNullable(FILES.get(kind))
                .map(file -> LOADED.computeIfAbsent(file, ShippedCustomizations::load))
                .map(shipped -> new Customization(
                        shipped.metadata(),
                        new Customization.Spec(
                                new Customization.Target(kind.apiVersion(), kind.kind()),
                                shipped.spec().customizations())));
    }

    /** Both lists are separated by spaces. */
    private static Stream<Map.Entry<Gvk, String>> serve(String file, String apiVersions, String kinds) {
        return Stream.of(apiVersions.split(" ", -1))
                .flatMap(apiVersion ->
                        Stream.of(kinds.split(" ", -1)).map(kind -> Map.entry(new Gvk(apiVersion, kind), file)));
    }

    private static Customization load(String file) {
        try (InputStream yaml = ShippedCustomizations.class.getResourceAsStream("/interpreters/" + file + ".yaml")) {
            return Json.read(YAMLMapper.shared().readTree(Objects.requireNonNull(yaml, file)), Customization.class);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
