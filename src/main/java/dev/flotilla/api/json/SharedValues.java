package dev.flotilla.api.json;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.deser.jdk.StringDeserializer;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.ext.javatime.deser.InstantDeserializer;
import tools.jackson.databind.module.SimpleModule;

/** Reads equal texts and times as one instance. Cached objects repeat most of theirs: names, ids and messages. */
final class SharedValues {
    private SharedValues() {}

    static JacksonModule module() {
        return new SimpleModule("shared-values")
                .addDeserializer(String.class, new Texts())
                .addDeserializer(Instant.class, new Times());
    }

    private static final class Texts extends StringDeserializer {
        @Override
        public @Nullable String deserialize(JsonParser parser, DeserializationContext context) {
            String text = super.deserialize(parser, context);
            return text == null ? null : text.intern();
        }
    }

    /** Parsing its times would be a fifth of the cost of reading an object. */
    private static final class Times extends StdScalarDeserializer<Instant> {
        private static final int MOST_REMEMBERED = 4096;

        private final Map<String, Instant> recent = new ConcurrentHashMap<>();

        Times() {
            super(Instant.class);
        }

        @Override
        public @Nullable Instant deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.VALUE_STRING)) {
                return InstantDeserializer.INSTANT.deserialize(parser, context);
            }
            if (recent.size() > MOST_REMEMBERED) {
                recent.clear();
            }
            return recent.computeIfAbsent(
                    parser.getString(), text -> InstantDeserializer.INSTANT.deserialize(parser, context));
        }
    }
}
