package dev.flotilla.api.core;

import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object that its server accepted but that cannot be read. It is set aside, and what it may bear on is held.
 *
 * @param problem names the object and quotes none of its data
 * @param reach what it may select, as far as that can be made out; empty for anything in its scope
 */
public record Unreadable(ObjectId id, String uid, String problem, List<Reach> reach) {
    /** An empty part matches anything. */
    public record Reach(String kind, String name) {}

    public static Unreadable of(ObjectNode object, RuntimeException cause) {
        String path = cause instanceof JacksonException mapping
                ? mapping.getPath().stream()
                        .map(JacksonException.Reference::getPropertyName)
                        .filter(Objects::nonNull)
                        .collect(Collectors.joining("."))
                : "";
        String fault = cause instanceof Json.TooDeepException
                ? cause.getMessage()
                : "is malformed" + (path.isEmpty() ? "" : " at " + path);
        ObjectId id = ObjectId.of(object);
        return new Unreadable(id, object.at("/metadata/uid").asString(""), id + " " + fault, reachOf(object));
    }

    public boolean maySelect(ObjectId template) {
        return (id.namespace().isEmpty() || id.namespace().equals(template.namespace()))
                && reaches(each -> matches(each.kind(), template.kind()) && matches(each.name(), template.name()));
    }

    public boolean mayConcern(Gvk kind) {
        return reaches(each -> matches(each.kind(), kind.kind()));
    }

    private boolean reaches(Predicate<Reach> test) {
        return reach.isEmpty() || reach.stream().anyMatch(test);
    }

    private static boolean matches(String wanted, String actual) {
        return wanted.isEmpty() || wanted.equals("*") || wanted.equals(actual);
    }

    /** From a policy's selectors, a customization's target or a webhook's rules. */
    private static List<Reach> reachOf(ObjectNode object) {
        Stream<Reach> selected = Stream.concat(
                        object.at("/spec/resourceSelectors").valueStream(),
                        Stream.of(object.at("/spec/target")).filter(JsonNode::isObject))
                .map(selector -> new Reach(
                        selector.path("kind").asString(""),
                        selector.path("name").asString("")));
        Stream<Reach> hooked = object.path("webhooks")
                .valueStream()
                .flatMap(webhook -> webhook.path("rules").valueStream())
                .flatMap(rule -> rule.path("kinds").valueStream())
                .map(kind -> new Reach(kind.asString(""), ""));
        return Stream.concat(selected, hooked).toList();
    }
}
