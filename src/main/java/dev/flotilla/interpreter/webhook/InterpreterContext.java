package dev.flotilla.interpreter.webhook;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Question;
import dev.flotilla.interpreter.RuleFailure;
import io.fabric8.zjsonpatch.JsonPatch;
import java.util.Base64;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The request and the reply of one webhook call. */
final class InterpreterContext {
    static final String VERSION = "v1alpha1";
    private static final Gvk KIND = new Gvk("config.karmada.io/" + VERSION, "ResourceInterpreterContext");

    private InterpreterContext() {}

    static ObjectNode request(String uid, Question question) {
        ObjectId id = ObjectId.of(question.object());
        ObjectNode context = Json.object().put("apiVersion", KIND.apiVersion()).put("kind", KIND.kind());
        ObjectNode request = context.putObject("request").put("uid", uid).put("name", id.name());
        request.putObject("kind")
                .put("group", id.gvk().group())
                .put("version", id.gvk().version())
                .put("kind", id.kind());
        if (id.key().namespaced()) {
            request.put("namespace", id.namespace());
        }
        request.put("operation", question.operation().wireName()).put("replicas", question.replicas());
        request.set("object", question.object());
        if (question.observed() != null) {
            request.set("observedObject", question.observed());
        }
        if (!question.members().isEmpty()) {
            request.set("aggregatedStatus", Json.MAPPER.valueToTree(question.members()));
        }
        return context;
    }

    /** The reply in the form that {@link dev.flotilla.interpreter.Rule#ask} promises. */
    static List<JsonNode> results(String uid, Question question, byte[] reply) {
        JsonNode response = response(uid, reply);
        return switch (question.operation()) {
            case REPLICAS -> List.of(required(response, "replicas"), optional(response, "replicaRequirements"));
            case COMPONENTS -> List.of(optional(response, "components"));
            case REVISE_REPLICAS, RETAIN, AGGREGATE_STATUS -> List.of(patched(question.object(), response));
            case REFLECT_STATUS -> List.of(required(response, "rawStatus"));
            case HEALTH -> List.of(required(response, "healthy"));
            case DEPENDENCIES ->
                List.of(response.hasNonNull("dependencies") ? response.path("dependencies") : Json.array());
        };
    }

    private static JsonNode response(String uid, byte[] reply) {
        JsonNode context;
        try {
            context = Json.MAPPER.readTree(reply);
        } catch (JacksonException malformed) {
            throw RuleFailure.error("the reply is not JSON", malformed.getOriginalMessage());
        }
        JsonNode response = context.path("response");
        if (!Gvk.of(context).equals(KIND) || !response.isObject()) {
            throw RuleFailure.error("the reply is not a " + KIND + " with a response");
        }
        if (!response.path("uid").asString("").equals(uid)) {
            throw RuleFailure.error("the response does not echo the request's uid");
        }
        if (!response.path("successful").booleanValue(false)) {
            JsonNode status = response.path("status");
            throw RuleFailure.error(
                    "refused with code " + status.path("code").asInt(0),
                    status.path("message").asString(""));
        }
        return response;
    }

    private static JsonNode required(JsonNode response, String field) {
        if (!response.hasNonNull(field)) {
            throw RuleFailure.error("the response lacks " + field);
        }
        return response.path(field);
    }

    private static JsonNode optional(JsonNode response, String field) {
        return response.has(field) ? response.path(field) : NullNode.getInstance();
    }

    private static JsonNode patched(ObjectNode object, JsonNode response) {
        String patch = response.path("patch").asString("");
        String type = response.path("patchType").asString("");
        if (patch.isEmpty() && type.isEmpty()) {
            return object;
        }
        if (patch.isEmpty() || !type.equals("JSONPatch")) {
            throw RuleFailure.error("the response needs both a patch and the patchType JSONPatch, or neither");
        }
        try {
            JsonNode operations = Json.MAPPER.readTree(Base64.getDecoder().decode(patch));
            // Go servers marshal a patch with no operations as null.
            return operations.isNull() ? object : JsonPatch.apply(operations, object);
        } catch (RuntimeException invalid) {
            throw RuleFailure.error("the patch does not apply", invalid.getMessage());
        }
    }
}
