package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.render.Pruning;
import dev.flotilla.render.Revision;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes a revision of a template, and makes a template of a revision. */
public final class Contents {
    private static final List<String> MARKS = List.of("labels", "annotations");

    /** It repeats the template, replica count and all. */
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private Contents() {}

    /**
     * Takes the revision.
     *
     * @param versions the template in each version in which a member may get it, the one that is interpreted first
     * @throws InterpreterException if its replica count cannot be found
     */
    public static TemplateRevision.Content of(
            List<Unstructured> versions, List<OverridePolicy> overrides, Interpreter interpreter) {
        return new TemplateRevision.Content(
                versions.get(0).id(),
                versions.stream()
                        .map(version -> RawJson.of(version.tree().without("status")))
                        .toList(),
                versions.stream()
                        .flatMap(version -> countsOf(version, interpreter))
                        .distinct()
                        .toList(),
                overrides.stream()
                        .map(policy ->
                                RawJson.of(Json.tree(new OverridePolicy(Meta.named(policy.key()), policy.spec()))))
                        .toList());
    }

    /** Equal for two revisions that give every cluster the same, but for the replica count. */
    public static String digestOf(TemplateRevision.Content content) {
        ArrayNode parts = Json.array().add(essenceOf(content));
        content.overrides().forEach(policy -> parts.add(policy.tree()));
        return Json.digest(parts);
    }

    /** A revision's template, less its replica count and all that no user wrote. */
    public static ObjectNode essenceOf(TemplateRevision.Content content) {
        return essence(content.versions().get(0).tree(), content.counts());
    }

    /** Whether the template is as the revision has it, whatever has become of the overrides. */
    public static boolean isOf(TemplateRevision.Content content, Unstructured live) {
        return essence(versionOf(content, live), content.counts()).equals(essence(live.tree(), content.counts()));
    }

    /** The live template with the revision's content. Its replica count and the control plane's marks stay. */
    public static ObjectNode restored(TemplateRevision.Content content, Unstructured live) {
        ObjectNode present = live.tree();
        ObjectNode past = versionOf(content, live);
        ObjectNode metadata = present.withObjectProperty("metadata");
        for (String field : MARKS) {
            ObjectNode marks = past.withObjectProperty("metadata").withObjectProperty(field);
            marks.remove(controlKeys(marks));
            controlKeys(metadata.path(field))
                    .forEach(key -> marks.set(key, metadata.path(field).get(key)));
            metadata.set(field, marks);
        }
        for (String count : content.counts()) {
            JsonPointer pointer = JsonPointer.compile(count);
            if (past.at(pointer.head()) instanceof ObjectNode parent
                    && present.at(pointer).isValueNode()) {
                parent.set(pointer.last().getMatchingProperty(), present.at(pointer));
            }
        }
        return past.set("metadata", metadata);
    }

    /** What a cluster at that revision is rendered from. */
    static Revision rendering(TemplateRevision.Content content, int number, Unstructured live) {
        ObjectNode template = restored(content, live);
        if (!isOf(content, live)) {
            JsonNode then = versionOf(content, live).path("metadata");
            ObjectNode metadata = template.withObjectProperty("metadata");
            // Its copies must never count as having caught up with the template.
            metadata.put("generation", Math.max(0, live.metadata().generation() - 1));
            metadata.set("managedFields", then.get("managedFields"));
            if (!then.path("uid").equals(metadata.path("uid"))) {
                metadata.withObjectProperty("annotations").set(Annotations.ORIGIN_UID, then.get("uid"));
            }
        }
        return new Revision(
                Unstructured.of(template),
                content.overrides().stream()
                        .map(policy -> Json.read(policy.tree(), OverridePolicy.class))
                        .toList(),
                number);
    }

    /** A version that was not served when the revision was taken is given the content of the first. */
    private static ObjectNode versionOf(TemplateRevision.Content content, Unstructured live) {
        return content.versions().stream()
                .map(RawJson::tree)
                .filter(version -> Gvk.of(version).equals(live.gvk()))
                .findFirst()
                .orElseGet(() -> content.versions()
                        .get(0)
                        .tree()
                        .put("apiVersion", live.gvk().apiVersion()));
    }

    /** Wherever setting the count makes a difference, which for a custom kind only its script knows. */
    private static Stream<String> countsOf(Unstructured template, Interpreter interpreter) {
        return FieldChange.between(
                        interpreter.reviseReplicas(template.tree(), 1), interpreter.reviseReplicas(template.tree(), 2))
                .stream()
                .map(FieldChange::path);
    }

    private static ObjectNode essence(ObjectNode template, List<String> counts) {
        Pruning.prune(template);
        for (String field : MARKS) {
            ObjectNode marks = template.withObjectProperty("metadata").withObjectProperty(field);
            marks.remove(controlKeys(marks)).remove(LAST_APPLIED);
        }
        counts.stream().map(JsonPointer::compile).forEach(pointer -> {
            if (template.at(pointer.head()) instanceof ObjectNode parent) {
                parent.remove(pointer.last().getMatchingProperty());
            }
        });
        return template;
    }

    /** These tell the control plane how to treat the object, and take effect at once. */
    private static List<String> controlKeys(JsonNode marks) {
        return marks.propertyNames().stream()
                .filter(key -> key.contains("karmada.io/") || key.startsWith("flotilla.dev/"))
                .toList();
    }
}
