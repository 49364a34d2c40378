package dev.flotilla.kube.client;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Parses what an API server sends, stepping over managed fields: a third of the bytes, and seldom read. */
final class Replies {
    private static final String MANAGED_FIELDS = "managedFields";

    /** Reads any depth, which needs no stack, so that one odd object cannot fail its whole page or watch. */
    private static final JsonMapper PARSERS = new JsonMapper(Json.factory(Integer.MAX_VALUE));

    /** How deep in a reply an object's metadata lies. A field of the same name at any other depth is a user's. */
    enum Shape {
        OBJECT(2),
        WATCH_EVENT(3),
        LIST(4);

        private final int depth;

        Shape(int depth) {
            this.depth = depth;
        }
    }

    private Replies() {}

    static ObjectNode parse(byte[] reply, Shape shape, Gvk kind) {
        try (JsonParser parser = parser(reply, shape, kind)) {
            return Json.MAPPER.readValue(parser, ObjectNode.class);
        }
    }

    /**
     * Hands over a page's items one by one, since as trees they take several times the memory that they do in a cache.
     *
     * @return the page's metadata
     */
    static JsonNode readPage(byte[] reply, Gvk kind, Consumer<ObjectNode> items) {
        JsonNode metadata = Json.object();
        try (JsonParser parser = parser(reply, Shape.LIST, kind)) {
            requireObject(parser, parser.nextToken());
            for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("items")) {
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        requireObject(parser, parser.currentToken());
                        items.accept(Json.MAPPER.readValue(parser, ObjectNode.class));
                    }
                } else if (field.equals("metadata")) {
                    metadata = Json.MAPPER.readTree(parser);
                } else {
                    parser.skipChildren();
                }
            }
        }
        return metadata;
    }

    private static void requireObject(JsonParser parser, @Nullable JsonToken token) {
        if (token != JsonToken.START_OBJECT) {
            throw new StreamReadException(parser, "expected an object");
        }
    }

    private static JsonParser parser(byte[] reply, Shape shape, Gvk kind) {
        if (Unstructured.needsManagedFields(kind)) {
            return PARSERS.createParser(reply);
        }
        return new JsonParserDelegate(PARSERS.createParser(reply)) {
            @Override
            public @Nullable String nextName() {
                String name = delegate.nextName();
                if (MANAGED_FIELDS.equals(name)
                        && delegate.streamReadContext().getNestingDepth() == shape.depth
                        && "metadata"
                                .equals(delegate.streamReadContext().getParent().currentName())) {
                    delegate.nextToken();
                    delegate.skipChildren();
                    return delegate.nextName();
                }
                return name;
            }
        };
    }
}
