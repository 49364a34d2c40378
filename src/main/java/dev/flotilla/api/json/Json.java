package dev.flotilla.api.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.fabric8.kubernetes.api.model.Quantity;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The one JSON configuration for API objects, and small conveniences on trees. */
public final class Json {
    /** A hub accepts ten times as much, which would overflow the stack of whatever walks such a tree. */
    public static final int DEEPEST_NESTING = 1000;

    public static final JsonMapper MAPPER = mapper();
    private static final ObjectWriter SORTED = MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);
    private static final int DIGEST_BYTES = 12;

    /** An object is nested deeper than {@link #DEEPEST_NESTING}. */
    public static final class TooDeepException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        TooDeepException() {
            super("is nested more than " + DEEPEST_NESTING + " levels deep");
        }
    }

    private Json() {}

    private static JsonMapper mapper() {
        // With room for the lists and reports in which an object of the greatest depth is wrapped.
        var builder = JsonMapper.builder(factory(2 * DEEPEST_NESTING))
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .changeDefaultPropertyInclusion(ignored ->
                        JsonInclude.Value.construct(JsonInclude.Include.NON_EMPTY, JsonInclude.Include.ALWAYS));
        for (Class<?> type : List.of(String.class, List.class, Map.class)) {
            builder.withConfigOverride(
                    type, override -> override.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)));
        }
        for (Class<?> type : List.of(int.class, long.class, boolean.class)) {
            builder.withConfigOverride(
                    type,
                    override -> override.setIncludeAsProperty(
                            JsonInclude.Value.construct(JsonInclude.Include.NON_DEFAULT, JsonInclude.Include.ALWAYS)));
        }
        builder.withConfigOverride(
                RawJson.class,
                override -> override.setIncludeAsProperty(
                        JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS)));
        return builder.addModule(SharedValues.module())
                .addMixIn(Quantity.class, SafeQuantity.class)
                .build();
    }

    /** Takes names and texts of any length: a hub limits only the size of the whole object. */
    public static JsonFactory factory(int deepest) {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(deepest)
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxStringLength(Integer.MAX_VALUE)
                        .build())
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(deepest)
                        .build())
                .build();
    }

    /**
     * Returns the tree.
     *
     * @throws TooDeepException if it is too deep to be worked on
     */
    public static ObjectNode requireShallow(ObjectNode tree) {
        if (isDeeperThan(DEEPEST_NESTING, tree)) {
            throw new TooDeepException();
        }
        return tree;
    }

    public static boolean isDeeperThan(int levels, JsonNode tree) {
        if (levels == 0) {
            return tree.isContainer();
        }
        for (JsonNode child : tree) {
            if (child.isContainer() && isDeeperThan(levels - 1, child)) {
                return true;
            }
        }
        return false;
    }

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    public static ObjectNode parse(byte[] json) {
        return MAPPER.readValue(json, ObjectNode.class);
    }

    public static ObjectNode parse(String json) {
        return MAPPER.readValue(json, ObjectNode.class);
    }

    /** The tree of a record or a map. */
    public static ObjectNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    public static <T> T read(JsonNode tree, Class<T> type) {
        return MAPPER.treeToValue(tree, type);
    }

    public static byte[] bytes(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    public static String text(Object value) {
        return MAPPER.writeValueAsString(value);
    }

    /** Equal trees give equal bytes, whatever their key order or integer width. */
    public static byte[] canonical(JsonNode tree) {
        return SORTED.writeValueAsBytes(tree);
    }

    /** A short hash of a tree. It is stored on the hub, so its definition must not change. */
    public static String digest(JsonNode tree) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(canonical(tree)), 0, DIGEST_BYTES);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** The text entries of an object such as {@code metadata.labels}; none if it is missing. */
    public static Map<String, String> strings(JsonNode object) {
        var strings = new LinkedHashMap<String, String>();
        object.properties()
                .forEach(entry -> strings.put(entry.getKey(), entry.getValue().asString("")));
        return strings;
    }

    /** Removes null fields at every depth, in place. A merge patch cannot store them. */
    public static <T extends JsonNode> T dropNulls(T tree) {
        if (tree instanceof ObjectNode object) {
            object.removeNulls();
        }
        tree.forEach(Json::dropNulls);
        return tree;
    }
}
