package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The changes that one override rule makes to a manifest. */
public record Overriders(
        @JsonPropertyDescription("JSON Patch operations on the manifest.")
        List<Plaintext> plaintext,

        @JsonPropertyDescription("Changes to one part of container images.")
        List<Image> imageOverrider,

        @JsonPropertyDescription("Changes to a container's command.")
        List<Arguments> commandOverrider,

        @JsonPropertyDescription("Changes to a container's arguments.")
        List<Arguments> argsOverrider,

        @JsonPropertyDescription("Changes to the object's own labels.")
        List<Entries> labelsOverrider,

        @JsonPropertyDescription("Changes to the object's own annotations.")
        List<Entries> annotationsOverrider,

        @JsonPropertyDescription("Changes inside a text field that holds JSON or YAML.")
        List<Field> fieldOverrider) {

    public enum Operator {
        @JsonProperty("add")
        ADD,
        @JsonProperty("remove")
        REMOVE,
        @JsonProperty("replace")
        REPLACE
    }

    public record Plaintext(
            @JsonPropertyDescription("A JSON pointer into the manifest, such as /spec/replicas.") @Required
            String path,

            @JsonPropertyDescription("The JSON Patch operation.") @Required
            Operator operator,

            @JsonPropertyDescription("The value for add and replace.")
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Nullable
            JsonNode value) {}

    public record Image(
            @JsonPropertyDescription("Picks one image. Absent means the containers of Kubernetes' own workload kinds.")
            @Nullable
            ImagePredicate predicate,

            @JsonPropertyDescription("The part of registry/repository:tag to change.") @Required
            ImageComponent component,

            @JsonPropertyDescription("add appends to the part, replace sets it and remove empties it.") @Required
            Operator operator,

            @JsonPropertyDescription("The text for add and replace.")
            String value) {}

    public record ImagePredicate(
            @JsonPropertyDescription("A JSON pointer to the image.") @Required @Formatted(TextFormat.POINTER)
            String path) {}

    public enum ImageComponent {
        @JsonProperty("Registry")
        REGISTRY,
        @JsonProperty("Repository")
        REPOSITORY,
        @JsonProperty("Tag")
        TAG
    }

    public record Arguments(
            @JsonPropertyDescription("The container to change.") @Required @Size(min = 1)
            String containerName,

            @JsonPropertyDescription("add appends the words; remove deletes every occurrence of them.") @Required
            ListOperator operator,

            @JsonPropertyDescription("The words.") List<String> value) {}

    public enum ListOperator {
        @JsonProperty("add")
        ADD,
        @JsonProperty("remove")
        REMOVE
    }

    public record Entries(
            @JsonPropertyDescription(
                    "add sets entries, replace changes only those that exist, and remove deletes by key.")
            @Required
            Operator operator,

            @JsonPropertyDescription("The entries.") @Required
            Map<String, String> value) {}

    @ValidationRule(
            value = "(has(self.json) && size(self.json) > 0) != (has(self.yaml) && size(self.yaml) >" + " 0)",
            message = "needs exactly one of json and yaml")
    public record Field(
            @JsonPropertyDescription("A JSON pointer to the text field.") @Required @Formatted(TextFormat.POINTER)
            String fieldPath,

            @JsonPropertyDescription("Operations on the field, read as JSON.")
            List<FieldOperation> json,

            @JsonPropertyDescription("Operations on the field, read as YAML. Its comments and layout are lost.")
            List<FieldOperation> yaml) {}

    public record FieldOperation(
            @JsonPropertyDescription("A JSON pointer within the embedded document.")
            @Required
            @Formatted(TextFormat.POINTER)
            String subPath,

            @JsonPropertyDescription("The JSON Patch operation.") @Required
            Operator operator,

            @JsonPropertyDescription("The value, which add and replace need and remove must not have.")
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Nullable
            JsonNode value) {}
}
