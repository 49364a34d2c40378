package dev.flotilla.migrate;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The calls that a hub makes to Karmada's webhook server. Once that is stopped, each of them fails a user's request. */
final class Hooks {
    private static final String ADMISSION = "admissionregistration.k8s.io/v1";
    private static final List<ResourceType> CONFIGURATIONS = List.of(
            ResourceType.clusterScoped(ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
            ResourceType.clusterScoped(ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"));
    private static final String BINDING_VERSION = Kinds.BINDING.gvk().version();

    private final ApiServer hub;

    Hooks(ApiServer hub) {
        this.hub = hub;
    }

    /** The webhook configurations that name one of Karmada's webhooks. */
    List<ObjectNode> configurations() {
        return CONFIGURATIONS.stream()
                .flatMap(type -> configurations(type).stream())
                .toList();
    }

    /** The bindings' CRDs that convert through a webhook. */
    List<ObjectNode> converting() {
        return bindingDefinitions()
                .filter(definition ->
                        definition.at("/spec/conversion/strategy").asString("").equals("Webhook"))
                .toList();
    }

    /** The bindings' CRDs under which objects may still be stored in a version that only the webhook can read. */
    List<ObjectNode> withOldObjects() {
        return bindingDefinitions()
                .filter(definition -> definition
                        .at("/status/storedVersions")
                        .valueStream()
                        .anyMatch(version -> !version.asString("").equals(BINDING_VERSION)))
                .toList();
    }

    void remove(Consumer<String> progress) {
        for (ResourceType type : CONFIGURATIONS) {
            for (ObjectNode configuration : configurations(type)) {
                ObjectId id = ObjectId.of(configuration);
                if (configuration
                        .withArrayProperty("webhooks")
                        .removeIf(Hooks::isKarmadas)
                        .isEmpty()) {
                    hub.delete(type, id.key(), configuration.at("/metadata/uid").asString(""));
                } else {
                    hub.replace(type, configuration);
                }
                progress.accept("removed Karmada's webhooks in " + id);
            }
        }
        for (ObjectNode definition : converting()) {
            ObjectNode spec = definition.withObjectProperty("spec");
            spec.putObject("conversion").put("strategy", "None");
            // Without conversion, the older version would show the newer one's fields under the wrong names.
            spec.withArrayProperty("versions")
                    .removeIf(version -> !version.path("name").asString("").equals(BINDING_VERSION));
            hub.replace(Kinds.CRD, definition);
            progress.accept("removed the conversion webhook of "
                    + ObjectId.of(definition).name());
        }
    }

    private List<ObjectNode> configurations(ResourceType type) {
        return hub.list(type, "").stream()
                .filter(configuration ->
                        configuration.path("webhooks").valueStream().anyMatch(Hooks::isKarmadas))
                .toList();
    }

    private Stream<ObjectNode> bindingDefinitions() {
        return Stream.of(Kinds.BINDING, Kinds.CLUSTER_BINDING)
                .flatMap(type -> hub.get(Kinds.CRD, Key.clusterScoped(type.qualifiedName())).stream());
    }

    private static boolean isKarmadas(JsonNode webhook) {
        return webhook.path("name").asString("").endsWith(".karmada.io");
    }
}
