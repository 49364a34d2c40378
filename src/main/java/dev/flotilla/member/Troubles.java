package dev.flotilla.member;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.matching.LabelSelectors;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides which troubled pods are a copy's, and sums them up. */
final class Troubles {
    private static final int MOST_REASONS = 5;
    private static final Pattern ORDINAL = Pattern.compile(".*-([0-9]{1,9})");

    private Troubles() {}

    /** One entry for each reason, in their order. */
    static List<Trouble> of(Unstructured copy, List<PodTrouble> candidates) {
        ObjectNode tree = copy.tree();
        return candidates.stream()
                .filter(pod -> belongs(pod, copy, tree))
                .sorted(Comparator.comparing(PodTrouble::pod))
                .collect(Collectors.groupingBy(PodTrouble::reason, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .limit(MOST_REASONS)
                .map(alike -> new Trouble(
                        alike.getKey(),
                        alike.getValue().size(),
                        Collections.max(alike.getValue(), Comparator.comparing(PodTrouble::since))
                                .since(),
                        alike.getValue().get(0).message(),
                        alike.getKey().equals(Trouble.UNSCHEDULABLE) ? spare(tree, alike.getValue()) : 0))
                .toList();
    }

    private static boolean belongs(PodTrouble pod, Unstructured copy, ObjectNode tree) {
        Meta.Owner owner = pod.owner();
        if (owner == null || copy.gvk().equals(Kinds.POD.gvk())) {
            return copy.gvk().equals(Kinds.POD.gvk()) && pod.pod().equals(copy.key());
        }
        if (owner.uid().equals(copy.metadata().uid())) {
            return true;
        }
        if (copy.gvk().groupKind().equals("CronJob.batch")) {
            return tree.at("/status/active")
                    .valueStream()
                    .anyMatch(job -> job.path("uid").asString("").equals(owner.uid()));
        }
        // A Service has a selector too, but not of this form.
        JsonNode selector = tree.at("/spec/selector");
        return owner.kind().equals("ReplicaSet")
                && tree.at("/spec/template").isObject()
                && !owner.name().equals(copy.name())
                && (selector.has("matchLabels") || selector.has("matchExpressions"))
                && LabelSelectors.matches(Json.read((ObjectNode) selector, LabelSelector.class), pod.labels());
    }

    /** A ReplicaSet that shrinks takes the pods without a node first, and a StatefulSet those with the highest numbers. */
    private static int spare(ObjectNode copy, List<PodTrouble> stuck) {
        Set<String> owners = stuck.stream()
                .map(pod -> pod.owner() == null ? "" : pod.owner().kind())
                .collect(Collectors.toSet());
        if (!owners.equals(Set.of("StatefulSet"))) {
            return owners.equals(Set.of("ReplicaSet")) ? stuck.size() : 0;
        }
        int first = copy.at("/spec/ordinals/start").asInt(0);
        Set<Integer> numbers = stuck.stream()
                .map(pod -> ORDINAL.matcher(pod.pod().name()))
                .filter(Matcher::matches)
                .map(name -> Integer.parseInt(name.group(1)) - first)
                .collect(Collectors.toSet());
        int existing = copy.at("/status/replicas").asInt(0);
        int kept = existing;
        while (numbers.contains(kept - 1)) {
            kept--;
        }
        return kept == existing ? 0 : Math.max(0, copy.at("/spec/replicas").asInt(1) - kept);
    }
}
