package dev.flotilla.matching;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Requirement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
