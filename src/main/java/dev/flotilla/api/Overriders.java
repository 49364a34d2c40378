package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The changes that one override rule makes to a manifest. */
public record Overriders(
        List<Plaintext> plaintext,
        List<Image> imageOverrider,
        List<Arguments> commandOverrider,
        List<Arguments> argsOverrider,
        List<Entries> labelsOverrider,
        List<Entries> annotationsOverrider,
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
            String path,
            Operator operator,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            JsonNode value) {}

    public record Image(
            @Nullable ImagePredicate predicate, ImageComponent component, Operator operator, String value) {}

    public record ImagePredicate(String path) {}

    public enum ImageComponent {
        @JsonProperty("Registry")
        REGISTRY,
        @JsonProperty("Repository")
        REPOSITORY,
        @JsonProperty("Tag")
        TAG
    }

    public record Arguments(String containerName, ListOperator operator, List<String> value) {}

    public enum ListOperator {
        @JsonProperty("add")
        ADD,
        @JsonProperty("remove")
        REMOVE
    }

    public record Entries(Operator operator, Map<String, String> value) {}

    public record Field(String fieldPath, List<FieldOperation> json, List<FieldOperation> yaml) {}

    public record FieldOperation(
            String subPath,
            Operator operator,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            JsonNode value) {}
}
