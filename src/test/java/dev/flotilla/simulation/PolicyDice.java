package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes up policies. Each history uses some features and leaves the others out. */
final class PolicyDice {
    static final List<String> TIERS = List.of("gold", "gold", "silver");
    private static final List<String> TEAMS = List.of("red", "blue");

    private final Dice dice;
    private final List<ObjectId> templates;

    // How often each feature is used, in percent.
    private final int propagating;
    private final int preserving;
    private final int suspending;
    private final int lazy;
    private final int preempting;
    private final int spreading;
    private final int failingOver;
    private final int purging;

    /** @param recovers whether copies turn healthy in the end, without which failover would go on for ever */
    PolicyDice(Dice dice, List<ObjectId> templates, boolean recovers) {
        this.dice = dice;
        this.templates = templates;
        propagating = dice.pick(List.of(65, 100));
        preserving = dice.pick(List.of(0, 0, 0, 0, 30, 100));
        suspending = dice.pick(List.of(0, 0, 50));
        lazy = dice.pick(List.of(0, 0, 0, 50));
        preempting = dice.pick(List.of(0, 0, 60));
        failingOver = recovers ? dice.pick(List.of(0, 0, 100)) : 0;
        spreading = dice.pick(List.of(0, failingOver, 50));
        purging = dice.pick(List.of(0, 0, 0, 60));
    }

    boolean failsOver() {
        return failingOver > 0;
    }

    ObjectNode policy(Key key) {
        ObjectNode policy = Manifests.named(key);
        ObjectNode spec = policy.putObject("spec")
                .put("propagateDeps", dice.percent(propagating))
                .put("priority", dice.below(3));
        boolean preempts = dice.percent(preempting);
        ArrayNode selectors = spec.putArray("resourceSelectors");
        selectors.add(selector(templates.get(0), preempts));
        templates.stream()
                .skip(1)
                .filter(id -> (id.key().namespaced() || !key.namespaced())
                        && dice.percent(Kinds.POD_DEPENDENCIES.contains(id.gvk()) ? 20 : 55))
                .forEach(id -> selectors.add(selector(id, preempts)));
        if (preempts) {
            spec.put("preemption", "Always");
        }
        if (dice.percent(lazy)) {
            spec.put("activationPreference", "Lazy");
        }
        if (dice.percent(preserving)) {
            spec.put("preserveResourcesOnDeletion", true);
        }
        if (dice.percent(suspending)) {
            suspend(spec.putObject("suspension"));
        }
        if (dice.percent(failingOver)) {
            spec.withObject("/failover/application/decisionConditions")
                    .put("tolerationSeconds", Manifests.TOLERATION.toSeconds());
            spec.withObject("/failover/application").put("gracePeriodSeconds", 20);
        }
        if (dice.percent(purging)) {
            spec.withObject("/failover/cluster").put("purgeMode", "Directly");
        }
        place(spec.putObject("placement"));
        return policy;
    }

    ObjectNode selector(ObjectId id, boolean byName) {
        ObjectNode selector = Manifests.selector(Manifests.typeOf(Json.tree(id)));
        if (byName || dice.percent(30)) {
            selector.put("name", id.name());
        } else if (dice.percent(40)) {
            selector.withObject("/labelSelector/matchLabels").put("team", dice.percent(60) ? "red" : dice.pick(TEAMS));
        }
        return selector;
    }

    private void suspend(ObjectNode suspension) {
        if (dice.percent(40)) {
            suspension.put("dispatching", true);
        } else {
            suspension.withArray("/dispatchingOnClusters/clusterNames").add(dice.pick(World.CLUSTERS));
        }
    }

    private void place(ObjectNode placement) {
        if (dice.percent(35)) {
            placement.withObject("/clusterAffinity/labelSelector/matchLabels").put("tier", dice.pick(TIERS));
        } else if (dice.percent(60)) {
            ArrayNode names = placement.putObject("clusterAffinity").putArray("clusterNames");
            Stream.of(dice.pick(World.CLUSTERS), dice.pick(World.CLUSTERS))
                    .distinct()
                    .forEach(names::add);
        }
        if (dice.percent(spreading)) {
            placement
                    .putArray("spreadConstraints")
                    .addObject()
                    .put("spreadByField", "cluster")
                    .put("minGroups", 1)
                    .put("maxGroups", 1);
        } else if (dice.percent(35)) {
            placement
                    .putObject("replicaScheduling")
                    .put("replicaSchedulingType", "Divided")
                    .put("replicaDivisionPreference", "Weighted");
        }
    }
}
