package dev.flotilla.kube;

import dev.flotilla.api.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.node.ObjectNode;

/** Parses what an API server sends, stepping over managed fields: a third of the bytes, and never read. */
final class Replies {
    private static final String MANAGED_FIELDS = "managedFields";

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

    static ObjectNode parse(byte[] reply, Shape shape) {
        try (JsonParser parser = new JsonParserDelegate(Json.MAPPER.createParser(reply)) {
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
        }) {
            return Json.MAPPER.readValue(parser, ObjectNode.class);
        }
    }
}
