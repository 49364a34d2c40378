package dev.flotilla.render;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.api.policy.Overriders;
import org.yaml.snakeyaml.error.YAMLException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;

/**
 * Patches JSON or YAML that is held in a string, such as a ConfigMap's entry. The result is written as Karmada writes
 * it, since other text for the same content would be a change to the member's object.
 */
final class EmbeddedDocument {
    private static final ObjectReader EXACT = Json.MAPPER
            .reader()
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

    private EmbeddedDocument() {}

    static String patch(String text, Overriders.Field change) {
        boolean yaml = !change.yaml().isEmpty();
        if (!yaml && change.json().isEmpty()) {
            return text;
        }
        JsonNode document;
        try {
            document = yaml ? KubernetesYaml.read(text) : EXACT.readTree(text);
        } catch (KubernetesYaml.LimitException limit) {
            throw new RenderException(change.fieldPath() + ": " + limit.getMessage());
        } catch (JacksonException | YAMLException malformed) {
            // A parser's message quotes the text, which may be secret.
            throw new RenderException(
                    change.fieldPath() + " does not hold one " + (yaml ? "YAML" : "JSON") + " document");
        }
        for (Overriders.FieldOperation operation : yaml ? change.yaml() : change.json()) {
            document = Patches.apply(document, operation.operator(), operation.subPath(), operation.value());
        }
        return yaml ? KubernetesYaml.write(document) : escapeAsGoDoes(Json.text(document));
    }

    private static String escapeAsGoDoes(String json) {
        return json.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026");
    }
}
