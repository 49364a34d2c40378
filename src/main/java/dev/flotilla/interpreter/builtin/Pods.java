package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.interpreter.InterpreterException;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a pod spec needs of a cluster, and which objects it refers to. */
public final class Pods {
    private static final List<String> VOLUMES_WITH_SECRET_REF =
            List.of("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos");

    private Pods() {}

    /**
     * Null if the pod requests nothing and fits any node.
     *
     * @throws InterpreterException if a quantity or a node constraint is malformed
     */
    public static @Nullable ReplicaRequirements requirements(JsonNode podSpec) {
        Map<String, Quantity> request = request(podSpec);
        ReplicaRequirements.NodeClaim claim = nodeClaim(podSpec);
        String priorityClass = Trees.text(podSpec, "priorityClassName");
        return claim == null && request.isEmpty() ? null : new ReplicaRequirements(claim, request, "", priorityClass);
    }

    /** Sorted by kind and name, without repeats. Optional references count. */
    public static List<ResourceSelector> dependencies(JsonNode podSpec, String namespace) {
        var references = new References(namespace);
        for (String field : List.of("containers", "initContainers", "ephemeralContainers")) {
            podSpec.path(field).forEach(container -> addEnvironment(container, references));
        }
        podSpec.path("volumes").forEach(volume -> addVolume(volume, references));
        podSpec.path("imagePullSecrets").forEach(secret -> references.secret(secret.path("name")));
        if (!Trees.text(podSpec, "serviceAccountName").equals("default")) {
            references.add("ServiceAccount", podSpec.path("serviceAccountName"));
        }
        return references.sorted();
    }

    private static void addEnvironment(JsonNode container, References references) {
        for (JsonNode variable : container.path("env")) {
            references.configMap(
                    variable.path("valueFrom").path("configMapKeyRef").path("name"));
            references.secret(variable.path("valueFrom").path("secretKeyRef").path("name"));
        }
        for (JsonNode source : container.path("envFrom")) {
            references.configMap(source.path("configMapRef").path("name"));
            references.secret(source.path("secretRef").path("name"));
        }
    }

    private static void addVolume(JsonNode volume, References references) {
        references.configMap(volume.path("configMap").path("name"));
        references.secret(volume.path("secret").path("secretName"));
        references.secret(volume.path("azureFile").path("secretName"));
        references.secret(volume.path("csi").path("nodePublishSecretRef").path("name"));
        references.add(
                "PersistentVolumeClaim", volume.path("persistentVolumeClaim").path("claimName"));
        for (String type : VOLUMES_WITH_SECRET_REF) {
            references.secret(volume.path(type).path("secretRef").path("name"));
        }
        for (JsonNode source : volume.path("projected").path("sources")) {
            references.configMap(source.path("configMap").path("name"));
            references.secret(source.path("secret").path("name"));
        }
    }

    private static ReplicaRequirements.@Nullable NodeClaim nodeClaim(JsonNode podSpec) {
        JsonNode affinity =
                podSpec.path("affinity").path("nodeAffinity").path("requiredDuringSchedulingIgnoredDuringExecution");
        if (!affinity.isObject()
                && podSpec.path("nodeSelector").isEmpty()
                && podSpec.path("tolerations").isEmpty()) {
            return null;
        }
        ObjectNode claim = Trees.copy(podSpec, Json.object(), "nodeSelector", "tolerations");
        if (affinity.isObject()) {
            claim.set("hardNodeAffinity", affinity);
        }
        try {
            return Json.read(claim, ReplicaRequirements.NodeClaim.class);
        } catch (JacksonException malformed) {
            throw new InterpreterException("the pod's nodeSelector, tolerations or node affinity is malformed: "
                    + malformed.getOriginalMessage());
        }
    }

    /** As Kubernetes' scheduler counts the pod, once the member has filled in its defaults. */
    private static Map<String, Quantity> request(JsonNode podSpec) {
        Map<String, BigDecimal> amounts = ofContainers(podSpec);
        amounts.putAll(ofPodLevel(podSpec.path("resources"), amounts.keySet()));
        merge(amounts, podSpec.path("overhead"), BigDecimal::add);
        var request = new LinkedHashMap<String, Quantity>();
        amounts.forEach((resource, amount) -> {
            if (amount.signum() > 0) {
                request.put(resource, Quantities.of(amount, isBytes(resource)));
            }
        });
        return request;
    }

    /** The most that runs at once. A sidecar runs beside every container that starts after it. */
    private static Map<String, BigDecimal> ofContainers(JsonNode podSpec) {
        var running = new TreeMap<String, BigDecimal>();
        var peak = new TreeMap<String, BigDecimal>();
        for (JsonNode container : podSpec.path("initContainers")) {
            boolean sidecar = Trees.text(container, "restartPolicy").equals("Always");
            Map<String, BigDecimal> together = sidecar ? running : new TreeMap<>(running);
            merge(together, containerRequest(container), BigDecimal::add);
            together.forEach((resource, amount) -> peak.merge(resource, amount, BigDecimal::max));
        }
        podSpec.path("containers").forEach(container -> merge(running, containerRequest(container), BigDecimal::add));
        running.forEach((resource, amount) -> peak.merge(resource, amount, BigDecimal::max));
        return peak;
    }

    /**
     * What the pod asks for in place of its containers. Its limit stands in only where no container names the resource,
     * or for huge pages, which cannot be overcommitted.
     */
    private static Map<String, BigDecimal> ofPodLevel(JsonNode resources, Set<String> ofContainers) {
        var amounts = new TreeMap<String, BigDecimal>();
        resources.path("limits").forEachEntry((resource, limit) -> {
            if (!limit.isNull() && (isHugePages(resource) || !ofContainers.contains(resource))) {
                amounts.put(resource, amount(resource, limit));
            }
        });
        resources.path("requests").forEachEntry((resource, request) -> {
            if (!request.isNull()) {
                amounts.put(resource, amount(resource, request));
            }
        });
        amounts.keySet()
                .removeIf(resource -> !resource.equals("cpu") && !resource.equals("memory") && !isHugePages(resource));
        return amounts;
    }

    /** A limit stands in for a missing request, as it will when the member makes the pod. */
    private static JsonNode containerRequest(JsonNode container) {
        ObjectNode request = Json.object();
        container.path("resources").path("limits").forEachEntry(request::set);
        container.path("resources").path("requests").forEachEntry(request::set);
        return request.removeNulls();
    }

    private static void merge(Map<String, BigDecimal> amounts, JsonNode resources, BinaryOperator<BigDecimal> combine) {
        resources.forEachEntry((resource, quantity) -> amounts.merge(resource, amount(resource, quantity), combine));
    }

    /** Rounded up as the scheduler counts it: CPU in thousandths, the rest in whole units. */
    private static BigDecimal amount(String resource, JsonNode quantity) {
        try {
            return Quantities.amount(new Quantity(quantity.asString("")))
                    .setScale(resource.equals("cpu") ? 3 : 0, RoundingMode.UP);
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            throw new InterpreterException("the pod's " + resource + " is not a quantity: " + quantity);
        }
    }

    private static boolean isBytes(String resource) {
        return resource.equals("memory") || resource.equals("ephemeral-storage") || isHugePages(resource);
    }

    private static boolean isHugePages(String resource) {
        return resource.startsWith("hugepages-");
    }
}
