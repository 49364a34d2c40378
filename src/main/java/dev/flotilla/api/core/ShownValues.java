package dev.flotilla.api.core;

import dev.flotilla.api.json.Json;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The values of fields, as a report may show them. */
public final class ShownValues {
    public static final String HIDDEN = "(hidden)";

    private static final int LONGEST = 200;
    private static final int CONTEXT = 40;
    private static final String CUT = "...";

    private ShownValues() {}

    /**
     * A value as short JSON; empty if there is none. A long one is shown from just before where it first differs from
     * the other. Even a Secret's annotations are hidden: kubectl keeps its data in one.
     */
    public static String of(Gvk kind, @Nullable JsonNode value, @Nullable JsonNode other) {
        String text = textOf(value);
        if (kind.equals(Kinds.SECRET.gvk())) {
            return hidden(text);
        }
        String otherText = textOf(other);
        int start = Math.max(text.length(), otherText.length()) <= LONGEST
                ? 0
                : Arrays.mismatch(text.toCharArray(), otherText.toCharArray()) - CONTEXT;
        return start <= 0 ? shortened(text) : CUT + shortened(text.substring(whole(text, start)));
    }

    public static String shortened(String text) {
        return text.length() <= LONGEST ? text : text.substring(0, whole(text, LONGEST)) + CUT;
    }

    public static String hidden(String shown) {
        return shown.isEmpty() ? "" : HIDDEN;
    }

    public static String change(String from, String to) {
        return (from.isEmpty() ? "(absent)" : from) + " -> " + (to.isEmpty() ? "(absent)" : to);
    }

    private static String textOf(@Nullable JsonNode value) {
        return value == null || value.isMissingNode() ? "" : Json.text(value);
    }

    /** The index, moved back if it falls within a character. */
    private static int whole(String text, int index) {
        return Character.isLowSurrogate(text.charAt(index)) ? index - 1 : index;
    }
}
