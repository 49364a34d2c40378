package dev.flotilla.api.core;

import dev.flotilla.api.json.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The values of fields, as a report may show them. */
public final class ShownValues {
    public static final String HIDDEN = "(hidden)";

    private static final int LONGEST = 200;

    private ShownValues() {}

    /** As short JSON; empty if there is none. Even a Secret's annotations are hidden: kubectl keeps its data in one. */
    public static String of(Gvk kind, @Nullable JsonNode value) {
        if (value == null || value.isMissingNode()) {
            return "";
        }
        String text = kind.equals(Kinds.SECRET.gvk()) ? HIDDEN : Json.text(value);
        return text.length() <= LONGEST ? text : text.substring(0, LONGEST) + "...";
    }

    public static String hidden(String shown) {
        return shown.isEmpty() ? "" : HIDDEN;
    }

    public static String change(String from, String to) {
        return (from.isEmpty() ? "(absent)" : from) + " -> " + (to.isEmpty() ? "(absent)" : to);
    }
}
