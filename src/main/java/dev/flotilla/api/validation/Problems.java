package dev.flotilla.api.validation;

import dev.flotilla.api.schema.TextFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects what is wrong with one object. It quotes no value, since a URL or an override may hold a secret. */
final class Problems {
    private final Set<String> texts = new LinkedHashSet<>();

    void add(String path, String message) {
        texts.add(path + ": " + message);
    }

    void unless(boolean fine, String path, String message) {
        if (!fine) {
            add(path, message);
        }
    }

    void unlessFormatted(TextFormat format, String text, String path) {
        unless(format.accepts(text), path, "must be " + format.description());
    }

    void checkLabels(Map<String, String> labels, String path) {
        labels.forEach((key, value) -> {
            unless(TextFormat.LABEL_KEY.accepts(key), path, "every key must be a label key");
            unless(value != null && TextFormat.LABEL_VALUE.accepts(value), path, "every value must be a label value");
        });
    }

    List<String> texts() {
        return List.copyOf(texts);
    }
}
