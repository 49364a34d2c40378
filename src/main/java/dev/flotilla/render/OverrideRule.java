package dev.flotilla.render;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Overriders;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the seven overriders of one rule. */
final class OverrideRule {
    private static final Map<String, String> CONTAINERS = Map.of(
            "Pod.", "/spec/containers",
            "Deployment.apps", "/spec/template/spec/containers",
            "ReplicaSet.apps", "/spec/template/spec/containers",
            "StatefulSet.apps", "/spec/template/spec/containers",
            "DaemonSet.apps", "/spec/template/spec/containers",
            "Job.batch", "/spec/template/spec/containers");

    private ObjectNode object;

    private OverrideRule(ObjectNode object) {
        this.object = object;
    }

    /**
     * A changed copy of the object.
     *
     * @throws RenderException naming the overrider that failed
     */
    static ObjectNode apply(Overriders overriders, ObjectNode original) {
        var rule = new OverrideRule(original.deepCopy());
        each("imageOverrider", overriders.imageOverrider(), rule::image);
        each("commandOverrider", overriders.commandOverrider(), change -> rule.arguments("command", change));
        each("argsOverrider", overriders.argsOverrider(), change -> rule.arguments("args", change));
        each("labelsOverrider", overriders.labelsOverrider(), change -> rule.entries("labels", change));
        each("annotationsOverrider", overriders.annotationsOverrider(), change -> rule.entries("annotations", change));
        each("fieldOverrider", overriders.fieldOverrider(), rule::field);
        each(
                "plaintext",
                overriders.plaintext(),
                change -> rule.patch(change.operator(), change.path(), change.value()));
        if (!ObjectId.of(rule.object).equals(ObjectId.of(original))) {
            throw new RenderException("an override may not change apiVersion, kind, namespace or name");
        }
        for (String field : List.of("labels", "annotations")) {
            JsonNode marks = rule.object.path("metadata").path(field);
            boolean absent = marks.isMissingNode() || marks.isNull();
            if (!absent && !(marks.isObject() && marks.valueStream().allMatch(JsonNode::isString))) {
                throw new RenderException("metadata." + field + " must stay a map of strings");
            }
        }
        return rule.object;
    }

    private static <T> void each(String name, List<T> changes, Consumer<T> action) {
        for (int index = 0; index < changes.size(); index++) {
            try {
                action.accept(changes.get(index));
            } catch (RenderException failure) {
                throw new RenderException(name + "[" + index + "]: " + failure.getMessage());
            }
        }
    }

    private void image(Overriders.Image change) {
        Overriders.ImagePredicate predicate = change.predicate();
        if (predicate != null) {
            patch(
                    Overriders.Operator.REPLACE,
                    predicate.path(),
                    object.stringNode(
                            ImageName.parse(text(predicate.path())).with(change).toString()));
            return;
        }
        WorkSize.requireRoom(object, (long) containers().size() * change.value().length());
        for (ObjectNode container : containers()) {
            container.put(
                    "image",
                    ImageName.parse(container.path("image").asString(""))
                            .with(change)
                            .toString());
        }
    }

    private void arguments(String field, Overriders.Arguments change) {
        if (change.operator() == Overriders.ListOperator.ADD) {
            long named = containers().stream()
                    .filter(container -> container.path("name").asString("").equals(change.containerName()))
                    .count();
            WorkSize.requireRoom(object, named * Json.bytes(change.value()).length);
        }
        for (ObjectNode container : containers()) {
            if (container.path("name").asString("").equals(change.containerName())) {
                ArrayNode values =
                        container.get(field) instanceof ArrayNode existing ? existing : container.putArray(field);
                if (change.operator() == Overriders.ListOperator.ADD) {
                    change.value().forEach(values::add);
                } else {
                    values.removeIf(value -> change.value().contains(value.asString("")));
                }
            }
        }
    }

    private void entries(String field, Overriders.Entries change) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        change.value().forEach((key, value) -> {
            boolean present = metadata.path(field).has(key);
            if (change.operator() == Overriders.Operator.ADD
                    || (present && change.operator() == Overriders.Operator.REPLACE)) {
                metadata.withObjectProperty(field).put(key, value);
            } else if (present) {
                metadata.withObjectProperty(field).remove(key);
            }
        });
    }

    private void field(Overriders.Field change) {
        WorkSize.requireRoom(object, 0);
        patch(
                Overriders.Operator.REPLACE,
                change.fieldPath(),
                object.stringNode(EmbeddedDocument.patch(text(change.fieldPath()), change)));
    }

    private void patch(Overriders.Operator operator, String path, @Nullable JsonNode value) {
        if (!(Patches.apply(object, operator, path, value) instanceof ObjectNode patched)) {
            throw new RenderException("the result is not an object");
        }
        object = patched;
    }

    private String text(String path) {
        JsonNode value = path.startsWith("/") ? object.at(path) : object;
        if (!value.isString()) {
            throw new RenderException("there is no string at " + path);
        }
        return value.asString();
    }

    private List<ObjectNode> containers() {
        String path = CONTAINERS.get(Gvk.of(object).groupKind());
        return path == null
                ? List.of()
                : object.at(path)
                        .valueStream()
                        .filter(JsonNode::isObject)
                        .map(ObjectNode.class::cast)
                        .toList();
    }
}
