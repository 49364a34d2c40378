package dev.flotilla.matching;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.schema.TextFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kubernetes label selectors. */
public final class LabelSelectors {
    private LabelSelectors() {}

    /** An absent or empty selector matches everything, and a malformed one nothing. */
    public static boolean matches(@Nullable LabelSelector selector, Map<String, String> labels) {
        if (selector == null) {
            return true;
        }
        for (Map.Entry<String, String> wanted : selector.matchLabels().entrySet()) {
            if (!wanted.getValue().equals(labels.get(wanted.getKey()))) {
                return false;
            }
        }
        for (Requirement requirement : selector.matchExpressions()) {
            String value = labels.get(requirement.key());
            if (!holds(requirement, value == null ? List.of() : List.of(value))) {
                return false;
            }
        }
        return true;
    }

    /**
     * The selector as a request's parameter.
     *
     * @throws IllegalArgumentException if it is malformed, and so could say something else as text
     */
    public static String query(@Nullable LabelSelector selector) {
        if (selector == null) {
            return "";
        }
        Stream<Requirement> equal = new TreeMap<>(selector.matchLabels())
                .entrySet().stream().map(label -> new Requirement(label.getKey(), "In", List.of(label.getValue())));
        return Stream.concat(equal, selector.matchExpressions().stream())
                .map(LabelSelectors::term)
                .collect(Collectors.joining(","));
    }

    private static String term(Requirement requirement) {
        String key = requirement.key();
        List<String> values = requirement.values();
        if (!TextFormat.LABEL_KEY.accepts(key)
                || !values.stream().allMatch(TextFormat.LABEL_VALUE::accepts)
                || values.isEmpty() == requirement.operator().endsWith("In")) {
            throw new IllegalArgumentException("the selector's term on " + key + " is malformed");
        }
        return switch (requirement.operator()) {
            case "In" ->
                values.size() == 1 ? key + "=" + values.get(0) : key + " in (" + String.join(",", values) + ")";
            case "NotIn" -> key + " notin (" + String.join(",", values) + ")";
            case "Exists" -> key;
            case "DoesNotExist" -> "!" + key;
            default -> throw new IllegalArgumentException("a selector has no operator " + requirement.operator());
        };
    }

    /** The terms that the labels fail, in kubectl's notation and in a stable order. */
    public static List<String> unmet(LabelSelector selector, Map<String, String> labels) {
        var unmet = new ArrayList<String>();
        new TreeMap<>(selector.matchLabels()).forEach((key, value) -> {
            if (!value.equals(labels.get(key))) {
                unmet.add(key + "=" + value);
            }
        });
        for (Requirement requirement : selector.matchExpressions()) {
            if (!matches(new LabelSelector(Map.of(), List.of(requirement)), labels)) {
                unmet.add(describe(requirement));
            }
        }
        return unmet;
    }

    /** Whether the requirement holds for a key with these values: none if it is absent, several for zones. */
    static boolean holds(Requirement requirement, List<String> actual) {
        List<String> listed = requirement.values();
        return switch (requirement.operator()) {
            case "In" -> !Collections.disjoint(listed, actual);
            case "NotIn" -> !listed.isEmpty() && Collections.disjoint(listed, actual);
            case "Exists" -> listed.isEmpty() && !actual.isEmpty();
            case "DoesNotExist" -> listed.isEmpty() && actual.isEmpty();
            default -> false;
        };
    }

    static String describe(Requirement requirement) {
        String values = requirement.values().isEmpty() ? "" : " (" + String.join(", ", requirement.values()) + ")";
        return requirement.key() + " " + requirement.operator() + values;
    }
}
