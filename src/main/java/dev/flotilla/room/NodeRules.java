package dev.flotilla.room;

import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.matching.Tolerations;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Kubernetes' rules for which nodes a pod may go to. */
final class NodeRules {
    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]{1,18}");

    private NodeRules() {}

    /** Managed clusters let a pod that requests an extended resource tolerate the taint of that name. */
    static boolean tolerates(Need need, List<Taint> taints) {
        for (Taint taint : taints) {
            boolean requested = taint.key().contains("/") && need.requests().containsKey(taint.key());
            if (!requested
                    && Tolerations.firstMatch(need.nodes().tolerations(), taint).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** @param unknown the keys whose values are not among the labels, and so may be anything */
    static boolean selects(Need need, Map<String, String> labels, Set<String> unknown) {
        for (Map.Entry<String, String> wanted : need.nodes().nodeSelector().entrySet()) {
            if (!wanted.getValue().equals(labels.get(wanted.getKey())) && !unknown.contains(wanted.getKey())) {
                return false;
            }
        }
        ReplicaRequirements.NodeSelector affinity = need.nodes().hardNodeAffinity();
        if (affinity == null) {
            return true;
        }
        for (ReplicaRequirements.NodeSelectorTerm term : affinity.nodeSelectorTerms()) {
            if (matches(term, labels, unknown)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the answer of {@link #selects} can depend on one of these keys. */
    static boolean mentions(Need need, Set<String> keys) {
        ReplicaRequirements.NodeSelector affinity = need.nodes().hardNodeAffinity();
        return !Collections.disjoint(need.nodes().nodeSelector().keySet(), keys)
                || (affinity != null
                        && affinity.nodeSelectorTerms().stream()
                                .anyMatch(term -> (!term.matchFields().isEmpty() && keys.contains(Node.NAME))
                                        || term.matchExpressions().stream()
                                                .map(Requirement::key)
                                                .anyMatch(keys::contains)));
    }

    /** An empty term matches no node. */
    private static boolean matches(
            ReplicaRequirements.NodeSelectorTerm term, Map<String, String> labels, Set<String> unknown) {
        for (Requirement requirement : term.matchExpressions()) {
            if (!unknown.contains(requirement.key()) && !holds(requirement, labels.get(requirement.key()))) {
                return false;
            }
        }
        for (Requirement requirement : term.matchFields()) {
            if (!unknown.contains(Node.NAME) && !holds(requirement, labels.get(Node.NAME))) {
                return false;
            }
        }
        return !term.matchExpressions().isEmpty() || !term.matchFields().isEmpty();
    }

    static boolean holds(Requirement requirement, @Nullable String value) {
        List<String> listed = requirement.values();
        return switch (requirement.operator()) {
            case "In" -> value != null && listed.contains(value);
            case "NotIn" -> value == null || !listed.contains(value);
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> compare(value, listed) > 0;
            case "Lt" -> compare(value, listed) < 0;
            default -> false;
        };
    }

    /** Zero unless both are integers. */
    private static int compare(@Nullable String value, List<String> listed) {
        boolean numbers = value != null
                && listed.size() == 1
                && INTEGER.matcher(value).matches()
                && INTEGER.matcher(listed.get(0)).matches();
        return numbers ? Long.compare(Long.parseLong(Objects.requireNonNull(value)), Long.parseLong(listed.get(0))) : 0;
    }
}
