package dev.flotilla.feature.failover;

import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.JsonPathException;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.policy.Failover;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.MemberStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the state that a workload takes along, such as a checkpoint's id, out of the status that it last reported. */
final class PreservedState {
    private static final Pattern EXPRESSION = Pattern.compile("\\{\\s*\\$?([^{}]*?)\\s*}");

    /** Without its state the workload would start from nothing, so the eviction waits. */
    static final class Missing extends RuntimeException {
        private static final long serialVersionUID = 1;

        Missing(String message) {
            super(message);
        }
    }

    private PreservedState() {}

    static Map<String, String> of(Failover.StatePreservation preservation, Binding binding, String cluster) {
        var state = new TreeMap<String, String>();
        for (Failover.StateRule rule : preservation.rules()) {
            RawJson status = binding.status().aggregatedStatus().stream()
                    .filter(report -> report.clusterName().equals(cluster))
                    .map(MemberStatus::status)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow(() -> new Missing(cluster + " has reported no status to preserve"));
            state.put(rule.aliasLabelName(), evaluate(rule.jsonPath(), status));
        }
        return state;
    }

    /** As in kubectl, the template is text with expressions in braces, and several results are joined by spaces. */
    static String evaluate(String template, RawJson status) {
        Object document = Json.read(status.tree(), Object.class);
        return EXPRESSION.matcher(template).replaceAll(expression -> {
            try {
                JsonPath path = JsonPath.compile("$" + expression.group(1));
                Object found = path.read(document);
                List<?> values = !path.isDefinite() && found instanceof List<?> several
                        ? several
                        : Stream.ofNullable(found).toList();
                if (values.isEmpty()) {
                    throw new Missing("the status has nothing at " + template);
                }
                return Matcher.quoteReplacement(values.stream()
                        .map(value -> value instanceof String text ? text : Json.text(value))
                        .collect(Collectors.joining(" ")));
            } catch (JsonPathException unusable) {
                throw new Missing("the status has nothing at " + template);
            }
        });
    }
}
